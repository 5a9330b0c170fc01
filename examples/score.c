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

static FILE *open_clip(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file) {
        perror(path);
        exit(1);
    }
    return file;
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

/* Scoring runs behind sending, so each call may print any number of frames. */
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
    if (argc != 5) {
        fputs("usage: score WIDTH HEIGHT reference.yuv distorted.yuv\n", stderr);
        return 1;
    }
    const FoveaFormat format = {
        .width = (int)strtol(argv[1], NULL, 10),
        .height = (int)strtol(argv[2], NULL, 10),
        .depth = 8,
        .layout = FOVEA_LAYOUT_420,
    };
    FILE *reference_file = open_clip(argv[3]);
    FILE *distorted_file = open_clip(argv[4]);

    FoveaError error;
    FoveaContext *ctx;
    FoveaModel *model;
    FoveaModelParams source = FOVEA_MODEL_PARAMS_INIT;
    source.version = "vmaf_v0.6.1";
    check(fovea_open(&ctx, NULL, &error), error.message);
    check(fovea_model_open(&model, &source, &error), error.message);
    check(fovea_add_model(ctx, model), fovea_error(ctx));
    fovea_model_close(&model); /* the context keeps what it needs */
    check(fovea_configure(ctx, &format), fovea_error(ctx));

    FoveaPicture reference, distorted;
    while (read_picture(reference_file, format, &reference)) {
        if (!read_picture(distorted_file, format, &distorted)) {
            fovea_picture_release(&reference);
            break;
        }
        check(fovea_send(ctx, &reference, &distorted), fovea_error(ctx));
        print_ready_frames(ctx);
    }
    check(fovea_flush(ctx), fovea_error(ctx)); /* ends the clip, and waits for the last frames */
    print_ready_frames(ctx);

    fovea_close(&ctx);
    fclose(reference_file);
    fclose(distorted_file);
    return 0;
}
