/* Host pictures, and how any picture passes to the engine. */
#include <stdlib.h>
#include <string.h>

#include "layer.h"

enum { STRIDE_SAMPLES = 32 };

_Static_assert(VMAF_PIX_FMT_YUV420P + FOVEA_LAYOUT_422 == VMAF_PIX_FMT_YUV422P &&
                   VMAF_PIX_FMT_YUV420P + FOVEA_LAYOUT_444 == VMAF_PIX_FMT_YUV444P &&
                   VMAF_PIX_FMT_YUV420P + FOVEA_LAYOUT_400 == VMAF_PIX_FMT_YUV400P,
               "layouts are in the order of pixel formats");

bool fv_vmaf_format(FoveaFormat *format, enum VmafPixelFormat pix_fmt, unsigned bpc, unsigned w,
                    unsigned h)
{
    *format =
        (FoveaFormat){(int)w, (int)h, (int)bpc, (FoveaLayout)(pix_fmt - VMAF_PIX_FMT_YUV420P)};
    return pix_fmt >= VMAF_PIX_FMT_YUV420P && pix_fmt <= VMAF_PIX_FMT_YUV400P && bpc >= 8 &&
           bpc <= 16 && w && h && w <= FOVEA_MAX_SIDE && h <= FOVEA_MAX_SIDE;
}

VmafPicture fv_vmaf_outline(const FoveaFormat *format)
{
    const FoveaLayout layout = format->layout;
    VmafPicture pic = {(enum VmafPixelFormat)(VMAF_PIX_FMT_YUV420P + layout), format->depth,
                       .w = {format->width}, .h = {format->height}};
    if (layout != FOVEA_LAYOUT_400) {
        pic.w[1] = pic.w[2] = pic.w[0] >> (layout != FOVEA_LAYOUT_444);
        pic.h[1] = pic.h[2] = pic.h[0] >> (layout == FOVEA_LAYOUT_420);
    }
    return pic;
}

/* For an odd size, libvmaf rounds the size of chroma down and the engine rounds it up. The caller
 * sees the former, and the block has room for the latter. No metric reads the extra samples. */
static int take_picture(BlockPool *pool, const FoveaFormat *format, VmafPicture *pic)
{
    VmafPicture made = fv_vmaf_outline(format);
    const int planes = format->layout == FOVEA_LAYOUT_400 ? 1 : 3;
    uint64_t offsets[4] = {0};
    for (int p = 0; p < planes; p++) {
        const int runs = (fovea_plane_width(format, p) + STRIDE_SAMPLES - 1) / STRIDE_SAMPLES;
        made.stride[p] = runs * STRIDE_SAMPLES * (format->depth > 8 ? 2 : 1);
        offsets[p + 1] = offsets[p] + (uint64_t)made.stride[p] * fovea_plane_height(format, p);
    }

    uint8_t *samples;
    if (offsets[planes] > PTRDIFF_MAX ||
        !(made.ref = fv_vmaf_pool_take(pool, (size_t)offsets[planes], &samples)))
        return -ENOMEM;
    for (int p = 0; p < planes; p++)
        made.data[p] = samples + offsets[p];
    *pic = made;
    return 0;
}

int vmaf_picture_alloc(VmafPicture *pic, enum VmafPixelFormat pix_fmt, unsigned bpc, unsigned w,
                       unsigned h)
{
    FoveaFormat format;
    if (!pic || !fv_vmaf_format(&format, pix_fmt, bpc, w, h))
        return -EINVAL;
    return take_picture(fv_vmaf_common_pool(), &format, pic);
}

int vmaf_preallocate_pictures(VmafContext *vmaf, VmafPictureConfiguration cfg)
{
    FoveaFormat format;
    if (!vmaf || vmaf->pool || !cfg.pic_cnt ||
        !fv_vmaf_format(&format, cfg.pic_params.pix_fmt, cfg.pic_params.bpc, cfg.pic_params.w,
                        cfg.pic_params.h))
        return -EINVAL;
    vmaf->pool = fv_vmaf_pool_create(&format, cfg.pic_cnt);
    return vmaf->pool ? 0 : -ENOMEM;
}

int vmaf_fetch_preallocated_picture(VmafContext *vmaf, VmafPicture *pic)
{
    if (!vmaf || !vmaf->pool || !pic)
        return -EINVAL;
    return take_picture(vmaf->pool, fv_vmaf_pool_format(vmaf->pool), pic);
}

bool fv_vmaf_view(const VmafPicture *pic, FoveaPicture *view)
{
    if (!pic->ref)
        return false;
    if (pic->ref->lender) {
        *view = pic->ref->lent;
        return true;
    }
    *view = (FoveaPicture){sizeof(*view), .release = fv_vmaf_pool_put_back, .opaque = pic->ref};
    memcpy(view->data, pic->data, sizeof(view->data));
    memcpy(view->stride, pic->stride, sizeof(view->stride));
    return fv_vmaf_format(&view->format, pic->pix_fmt, pic->bpc, pic->w[0], pic->h[0]);
}

void fv_vmaf_hand_over(VmafPicture *pic, const VmafRef *ref)
{
    if (ref->lender) {
        free(pic->ref);
        fv_vmaf_let_go(ref->lender);
    } else {
        fv_vmaf_pool_end_loan(ref->pool);
    }
    memset(pic, 0, sizeof(*pic));
}

int vmaf_picture_unref(VmafPicture *pic)
{
    if (!pic || !pic->ref)
        return -EINVAL;
    VmafRef ref = *pic->ref;
    if (ref.lender)
        fovea_picture_release(&ref.lent);
    else
        fv_vmaf_pool_put_back(pic->ref);
    fv_vmaf_hand_over(pic, &ref);
    return 0;
}
