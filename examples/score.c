/* Prints the VMAF of two raw 8-bit 4:2:0 clips, frame by frame.
 *
 *   cc score.c $(pkg-config --cflags --libs fovea) -o score
 *   ./score WIDTH HEIGHT reference.yuv distorted.yuv */
#include <stdio.h>
#include <stdlib.h>

#include <fovea/fovea.h>

static void check(FoveaStatus status, const char *message)
{
    if (status < 0) {
        fprintf(stderr, "score: %s\n", message);
        exit(1);
    }
}

/* Lends Fovea a buffer of our own; it calls `release` when it is done with it. */
static bool read_picture(FILE *file, FoveaFormat format, FoveaPicture *picture)
{
    const size_t luma = (size_t)format.width * format.height;
    const int chroma_width = fovea_plane_width(&format, 1);
    const size_t chroma = (size_t)chroma_width * fovea_plane_height(&format, 1);
    uint8_t *samples = malloc(luma + 2 * chroma);
    if (!samples || fread(samples, luma + 2 * chroma, 1, file) != 1) {
        free(samples);
        return false;
    }
    *picture = (FoveaPicture){
        .struct_size = sizeof(*picture),
        .format = format,
        .data = {samples, samples + luma, samples + luma + chroma},
        .stride = {format.width, chroma_width, chroma_width},
        .release = free,
        .opaque = samples,
    };
    return true;
}

static void print_ready_frames(FoveaContext *ctx)
{
    const FoveaScores *scores = fovea_scores(ctx);
    int64_t frame;
    double vmaf;
    while (fovea_receive(ctx, &frame) == FOVEA_OK)
        if (fovea_scores_get(scores, fovea_scores_find(scores, "vmaf"), frame, &vmaf) == FOVEA_OK)
            printf("%lld %f\n", (long long)frame, vmaf);
}

int main(int argc, char **argv)
{
    FILE *files[2] = {argc == 5 ? fopen(argv[3], "rb") : NULL,
                      argc == 5 ? fopen(argv[4], "rb") : NULL};
    if (!files[0] || !files[1]) {
        fputs("usage: score WIDTH HEIGHT reference.yuv distorted.yuv\n", stderr);
        exit(1);
    }
    const FoveaFormat format = {(int)strtol(argv[1], NULL, 10), (int)strtol(argv[2], NULL, 10), 8,
                                FOVEA_LAYOUT_420};

    FoveaError error;
    FoveaContext *ctx;
    FoveaModel *model;
    FoveaModelParams source = FOVEA_MODEL_PARAMS_INIT;
    source.version = "vmaf_v0.6.1";
    check(fovea_open(&ctx, NULL, &error), error.message);
    check(fovea_model_open(&model, &source, &error), error.message);
    check(fovea_add_model(ctx, model), fovea_error(ctx));
    fovea_model_close(&model);
    check(fovea_configure(ctx, &format), fovea_error(ctx));

    FoveaPicture reference, distorted;
    while (read_picture(files[0], format, &reference)) {
        if (!read_picture(files[1], format, &distorted)) {
            fovea_picture_release(&reference);
            break;
        }
        check(fovea_send(ctx, &reference, &distorted), fovea_error(ctx));
        print_ready_frames(ctx);
    }
    check(fovea_flush(ctx), fovea_error(ctx));
    print_ready_frames(ctx);

    fovea_close(&ctx);
    fclose(files[0]);
    fclose(files[1]);
    return 0;
}
