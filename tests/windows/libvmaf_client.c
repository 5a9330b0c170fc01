/* libvmaf_client MODEL LOG: scores a drawn pair through libvmaf.dll, and writes a JSON log. The
 * program's locale has a decimal comma, which must reach neither the model nor the log. */
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

#include <libvmaf/libvmaf.h>

enum { SIDE = 64 };

static void check(int failure, const char *call)
{
    if (failure) {
        fprintf(stderr, "%s failed with %d\n", call, failure);
        exit(1);
    }
}

static VmafPicture draw(int noise)
{
    VmafPicture picture;
    check(vmaf_picture_alloc(&picture, VMAF_PIX_FMT_YUV400P, 8, SIDE, SIDE), "allocating");
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++)
            ((uint8_t *)picture.data[0])[y * picture.stride[0] + x] =
                x * y / 20 + x * x % 7 * noise;
    return picture;
}

int main(int argc, char **argv)
{
    check(argc != 3, "reading the arguments");
    check(!setlocale(LC_ALL, "German") || *localeconv()->decimal_point != ',', "setlocale");
    VmafContext *vmaf;
    VmafModel *model;
    check(vmaf_init(&vmaf, (VmafConfiguration){VMAF_LOG_LEVEL_ERROR, .n_threads = 2}), "vmaf_init");
    check(vmaf_model_load_from_path(&model, &(VmafModelConfig){"vmaf"}, argv[1]), "loading");
    check(vmaf_use_features_from_model(vmaf, model), "using the model");
    VmafPicture reference = draw(0), distorted = draw(2);
    check(vmaf_read_pictures(vmaf, &reference, &distorted, 0), "reading");
    check(vmaf_read_pictures(vmaf, NULL, NULL, 0), "flushing");
    double score;
    check(vmaf_score_at_index(vmaf, model, &score, 0), "scoring");
    check(vmaf_write_output(vmaf, argv[2], VMAF_OUTPUT_FORMAT_JSON), "writing");
    vmaf_model_destroy(model);
    check(vmaf_close(vmaf), "closing");
    printf("%lld\n", (long long)(score * 1000));
    return 0;
}
