/* Whether the scores of two runs measure the same thing, so that they may stand side by side. */
#include <math.h>
#include <string.h>

#include "scores/set.h"
#include "util/text.h"

enum { MOTION_SAMPLES = 200 };

#define differ(error, ...) fv_fail(error, FOVEA_ERR_DATA, __VA_ARGS__)

typedef enum Evidence { NO_EVIDENCE, SAME_PICTURES, OTHER_PICTURES } Evidence;

static int64_t reference_frame(const FoveaRun *run, int64_t frame)
{
    FoveaPair pair;
    fv_run_pair(run, frame, &pair);
    return pair.reference_frame;
}

/* False unless both runs have the score, for the same reference frame and the same neighbours. */
static bool get_motions(const FoveaRun *const runs[2], int64_t frame, int64_t step,
                        double motions[2])
{
    for (int64_t row = frame - step; row <= frame + step; row += step)
        if (reference_frame(runs[0], row) != reference_frame(runs[1], row))
            return false;
    for (int i = 0; i < 2; i++) {
        const int column = fovea_scores_find(runs[i]->scores, "integer_motion2");
        if (fovea_scores_get(runs[i]->scores, column, frame, &motions[i]) != FOVEA_OK)
            return false;
    }
    return true;
}

static int64_t shorter_length(const FoveaRun *a, const FoveaRun *b)
{
    const int64_t first = fovea_scores_frames(a->scores), second = fovea_scores_frames(b->scores);
    return first < second ? first : second;
}

/* VMAF's motion reads the reference alone, so it identifies one even in libvmaf's logs. Another
 * depth or chroma format moves it a little, and so only a clear difference counts. */
static Evidence compare_motion(const FoveaRun *a, const FoveaRun *b)
{
    const int64_t step = fovea_scores_subsample(a->scores), frames = shorter_length(a, b);
    const int64_t stride = step * (1 + frames / step / MOTION_SAMPLES);
    int compared = 0, equal = 0, apart = 0;
    for (int64_t frame = step; frame + step < frames; frame += stride) {
        double motions[2];
        if (!get_motions((const FoveaRun *[]){a, b}, frame, step, motions))
            continue;
        const double larger = fmax(motions[0], motions[1]), gap = fabs(motions[0] - motions[1]);
        compared += larger > 0;
        equal += larger > 0 && gap < 1e-4;
        apart += gap > 0.05 + 0.1 * larger;
    }
    if (2 * apart > compared)
        return OTHER_PICTURES;
    return 2 * equal > compared ? SAME_PICTURES : NO_EVIDENCE;
}

/* Whether `end` could be a relative path to the file that `path` names. */
static bool ends_with_path(const char *path, const char *end)
{
    while (strncmp(end, "./", 2) == 0 || strncmp(end, "../", 3) == 0)
        end = strchr(end, '/') + 1;
    const size_t length = strlen(path), end_length = strlen(end);
    if (end_length > length || strcmp(path + length - end_length, end) != 0)
        return false;
    return end_length == length || strchr("/\\", path[length - end_length - 1]);
}

static bool may_be_one_file(const FoveaInputInfo *a, const FoveaInputInfo *b, Evidence motion)
{
    if (a->format.width != b->format.width || a->format.height != b->format.height ||
        (a->bytes && b->bytes && a->bytes != b->bytes))
        return false;
    /* Equal sizes identify a compressed file, but any two raw clips of one length have them. */
    const bool by_size = a->bytes && b->bytes && a->codec && strcmp(a->codec, "rawvideo") != 0;
    return by_size || motion == SAME_PICTURES || !a->path || !b->path ||
           ends_with_path(a->path, b->path) || ends_with_path(b->path, a->path);
}

static void describe_input(const FoveaInputInfo *input, char *text, size_t size)
{
    fv_format(text, size, "%.150s (%dx%d", input->path ? input->path : "", input->format.width,
              input->format.height);
    if (input->bytes)
        fv_append(text, size, ", %lld bytes", (long long)input->bytes);
    fv_append(text, size, ")");
}

static FoveaStatus check_references(const FoveaRun *a, const FoveaRun *b, FoveaError *error)
{
    const Evidence motion = compare_motion(a, b);
    if (a->reference && b->reference && !may_be_one_file(a->reference, b->reference, motion)) {
        char first[256], second[256];
        describe_input(a->reference, first, sizeof(first));
        describe_input(b->reference, second, sizeof(second));
        return differ(error, "the references differ: %s and %s", first, second);
    }
    const FoveaFormat *one = fv_run_format(a), *other = fv_run_format(b);
    if (one && other && (one->width != other->width || one->height != other->height))
        return differ(error, "the sizes at which they were scored differ: %dx%d and %dx%d",
                      one->width, one->height, other->width, other->height);
    if (motion == OTHER_PICTURES)
        return differ(error, "the references differ, as their motion scores show");
    return FOVEA_OK;
}

/* The part of the reference that the run was asked to score. False if it is not known. */
static bool get_part(const FoveaRun *run, FoveaFrameRange *part)
{
    const FoveaCoverage *coverage = fv_run_coverage(run);
    if (!coverage || fv_run_incomplete(run) || !coverage->covered_frames)
        return false;
    part->first = reference_frame(run, 0);
    if (coverage->missing.range_count && coverage->missing.ranges[0].first < part->first)
        part->first = coverage->missing.ranges[0].first;
    part->last = part->first + coverage->reference_frames - 1;
    return true;
}

static FoveaStatus check_parts(const FoveaRun *a, const FoveaRun *b, FoveaError *error)
{
    FoveaFrameRange one, other;
    if (get_part(a, &one) && get_part(b, &other) &&
        (one.first != other.first || llabs(one.last - other.last) > 1))
        return differ(error,
                      "the scored parts of the reference differ: frames %lld-%lld and %lld-%lld",
                      (long long)one.first, (long long)one.last, (long long)other.first,
                      (long long)other.last);
    return FOVEA_OK;
}

static bool texts_differ(const char *a, const char *b)
{
    return a && b && strcmp(a, b) != 0;
}

static FoveaStatus check_model(const FoveaModelRecord *a, const FoveaModelRecord *b,
                               FoveaError *error)
{
    if (texts_differ(a->name, b->name))
        return FOVEA_OK;
    if (texts_differ(a->sha256, b->sha256))
        return differ(
            error, "the models named %.80s differ: %.150s (SHA-256 %.8s) and %.150s (SHA-256 %.8s)",
            a->name, a->label, a->sha256, b->label, b->sha256);
    if (texts_differ(a->settings, b->settings))
        return differ(error, "the settings of the model %.80s differ: '%.150s' and '%.150s'",
                      a->name, a->settings, b->settings);
    return FOVEA_OK;
}

/* Of several requests for one metric with one suffix, the first gives the scores of those names. */
static const char *options_of(const FoveaRun *run, const FoveaPlacement *wanted)
{
    FoveaPlacement placed;
    for (int i = 0; fv_run_placement(run, i, &placed); i++)
        if (!texts_differ(placed.metric, wanted->metric) &&
            !texts_differ(placed.suffix, wanted->suffix))
            return placed.options;
    return NULL;
}

/* Some options, such as SSIM's enable_db, change a score but not its name. */
static FoveaStatus check_metrics(const FoveaRun *a, const FoveaRun *b, FoveaError *error)
{
    FoveaPlacement placed;
    for (int i = 0; fv_run_placement(a, i, &placed); i++) {
        const char *one = options_of(a, &placed), *other = options_of(b, &placed);
        if (texts_differ(one, other))
            return differ(error, "the options of the metric %.80s differ: '%.150s' and '%.150s'",
                          placed.metric, one, other);
    }
    return FOVEA_OK;
}

/* A step's detail, or "none" if the reference did not take that step; NULL if it is not known. */
static const char *reference_step(const FoveaRun *run, const char *name)
{
    if (!run->reference)
        return NULL;
    const char *detail = fv_find_step(run->reference, name);
    return detail ? detail : "none";
}

static FoveaStatus check_conversions(const FoveaRun *a, const FoveaRun *b, FoveaError *error)
{
    static const char *const steps[] = {"filter", "crop"};
    for (int i = 0; i < COUNT(steps); i++) {
        const char *one = reference_step(a, steps[i]), *other = reference_step(b, steps[i]);
        if (texts_differ(one, other))
            return differ(error, "the %ss of the reference differ: %.150s and %.150s", steps[i],
                          one, other);
    }
    if (texts_differ(fv_run_scaler(a), fv_run_scaler(b)))
        return differ(error, "the scalers differ: %.30s and %.30s", fv_run_scaler(a),
                      fv_run_scaler(b));
    return FOVEA_OK;
}

FoveaStatus fovea_check_alike(const FoveaRun *a, const FoveaRun *b, FoveaError *error)
{
    if (!fv_runs_are_valid((const FoveaRun *[]){a, b}, 2))
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "both runs need their scores");
    const unsigned steps[] = {fovea_scores_subsample(a->scores), fovea_scores_subsample(b->scores)};
    if (steps[0] != steps[1])
        return differ(error, "the values of --subsample differ: %u and %u", steps[0], steps[1]);
    TRY(check_references(a, b, error));
    TRY(check_parts(a, b, error));
    TRY(check_conversions(a, b, error));
    TRY(check_metrics(a, b, error));
    FoveaModelRecord one, other;
    for (int i = 0; fv_run_model(a, i, &one); i++)
        for (int j = 0; fv_run_model(b, j, &other); j++)
            TRY(check_model(&one, &other, error));
    return FOVEA_OK;
}

static bool miss_same_frames(const FoveaFrameSet *a, const FoveaFrameSet *b)
{
    if (a->range_count != b->range_count)
        return false;
    for (int64_t i = 0; i < a->range_count; i++)
        if (a->ranges[i].first != b->ranges[i].first || a->ranges[i].last != b->ranges[i].last)
            return false;
    return true;
}

bool fv_cover_same_frames(const FoveaRun *a, const FoveaRun *b, FoveaError *why)
{
    if (fv_run_incomplete(a) || fv_run_incomplete(b))
        return fv_fail(why, false, "%.300s was not scored to its end; repair it or leave it out",
                       fv_run_path(fv_run_incomplete(a) ? a : b));
    const FoveaCoverage *one = fv_run_coverage(a), *other = fv_run_coverage(b);
    /* A subsampled log that states no coverage gives its length only to within a step. */
    const int64_t gap = llabs(fv_run_covered_frames(a) - fv_run_covered_frames(b));
    if (gap < fovea_scores_subsample(a->scores) &&
        (!one || !other || miss_same_frames(&one->missing, &other->missing)))
        return true;
    return fv_fail(
        why, false,
        "the encodes cover different frames of the reference (%.150s %lld, %.150s %lld); "
        "score dropped frames with --missing hold, or keep to the common part with "
        "--frame_cnt and the --frame_skip flags",
        fv_run_path(a), (long long)fv_run_covered_frames(a), fv_run_path(b),
        (long long)fv_run_covered_frames(b));
}

bool fv_have_same_crop_and_size(const FoveaRun *a, const FoveaRun *b, FoveaError *why)
{
    const char *a_crop = reference_step(a, "crop"), *b_crop = reference_step(b, "crop");
    if (texts_differ(a_crop, b_crop))
        return fv_fail(why, false,
                       "the reference was cropped differently for the encodes (%.150s %.30s, "
                       "%.150s %.30s); name one crop with --crop W:H:X:Y, or compare only encodes "
                       "that show the same area",
                       fv_run_path(a), a_crop, fv_run_path(b), b_crop);
    const FoveaFormat *one = fv_run_format(a), *other = fv_run_format(b);
    if (one && other && (one->width != other->width || one->height != other->height))
        return fv_fail(why, false,
                       "the encodes were scored at different sizes (%.150s %dx%d, %.150s %dx%d); "
                       "score them all at one with --size",
                       fv_run_path(a), one->width, one->height, fv_run_path(b), other->width,
                       other->height);
    return true;
}
