/* Pictures. The library allocates them; the caller fills them. */
#ifndef LIBVMAF_PICTURE_H
#define LIBVMAF_PICTURE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

enum VmafPixelFormat {
    VMAF_PIX_FMT_UNKNOWN,
    VMAF_PIX_FMT_YUV420P,
    VMAF_PIX_FMT_YUV422P,
    VMAF_PIX_FMT_YUV444P,
    VMAF_PIX_FMT_YUV400P,
};

typedef struct VmafRef VmafRef;

typedef struct VmafPicture {
    enum VmafPixelFormat pix_fmt;
    unsigned bpc;        /* 8 to 16; above 8, a sample is a native uint16_t */
    unsigned w[3], h[3]; /* in samples; subsampled chroma rounds down */
    ptrdiff_t stride[3]; /* in bytes */
    void *data[3];
    VmafRef *ref; /* this and `priv` are the library's */
    void *priv;
} VmafPicture;

/* Makes a zeroed picture that belongs to no context. */
int vmaf_picture_alloc(VmafPicture *pic, enum VmafPixelFormat pix_fmt, unsigned bpc, unsigned w,
                       unsigned h);
/* Gives a picture up and zeroes the struct. On a zeroed struct it fails, and does no harm. */
int vmaf_picture_unref(VmafPicture *pic);

#ifdef __cplusplus
}
#endif

#endif
