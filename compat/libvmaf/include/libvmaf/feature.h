/* Options for a feature extractor, as pairs of strings. */
#ifndef LIBVMAF_FEATURE_H
#define LIBVMAF_FEATURE_H

#ifdef __cplusplus
extern "C" {
#endif

typedef struct VmafFeatureDictionary VmafFeatureDictionary;

/* Adds or replaces a key, and creates the dictionary if `*dict` is NULL. Copies the strings. */
int vmaf_feature_dictionary_set(VmafFeatureDictionary **dict, const char *key, const char *val);
/* Frees a dictionary that no call has consumed, and clears the pointer. */
int vmaf_feature_dictionary_free(VmafFeatureDictionary **dict);

#ifdef __cplusplus
}
#endif

#endif
