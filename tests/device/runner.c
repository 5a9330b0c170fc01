/* What kernels see of the pictures that a runner is given. Plans here copy planes to their totals.
 */
#include <pthread.h>

#include "device/ingest.h"
#include "named_device.h"
#include "util/plane.h"

typedef enum Place { PAGEABLE, PINNED, ON_DEVICE } Place;
typedef enum Spacing { DENSE, ALIGNED, ODD, BOTTOM_UP } Spacing;

typedef struct Storage {
    Place place;
    Spacing spacing;
    FoveaPacking packing;
    bool excess; /* the last sample of each planar plane has all its bits set */
} Storage;

typedef struct Stored {
    FoveaPicture picture;
    Place place;
    void *blocks[3];
} Stored;

static int width_of(const FoveaFormat *format, int plane)
{
    return plane && chroma_shift_x(format) ? (format->width + 1) / 2 : format->width;
}

static int height_of(const FoveaFormat *format, int plane)
{
    return plane && chroma_shift_y(format) ? (format->height + 1) / 2 : format->height;
}

static int sample_of(const FoveaFormat *format, int seed, int plane, int x, int y, bool excess)
{
    if (excess && x == width_of(format, plane) - 1 && y == height_of(format, plane) - 1)
        return 0xffff;
    return (int)((((seed * 3u + plane) * 4099u + y) * 4099u + x) * 2654435761u >>
                 (32 - format->depth));
}

/* Allocations end with the last row, and the gaps between rows hold values above any depth. */
static void store_plane(Device *device, Stored *stored, Storage storage, int seed, int plane)
{
    const FoveaFormat *format = &stored->picture.format;
    const bool semi_planar = storage.packing == FOVEA_PACKING_SEMI_PLANAR;
    const int step = semi_planar && plane ? 2 : 1, bytes = sample_size(format);
    const int shift = semi_planar ? 8 * bytes - format->depth : 0;
    const int width = step * width_of(format, plane), height = height_of(format, plane);
    const ptrdiff_t row = width * bytes, lead = storage.spacing == ODD;
    const ptrdiff_t strides[] = {row, (ptrdiff_t)align_up(row + 1, 64), row + 3, row + 6};
    const ptrdiff_t pitch = strides[storage.spacing], size = lead + (height - 1) * pitch + row;
    const ptrdiff_t stride = storage.spacing == BOTTOM_UP ? -pitch : pitch;
    const ptrdiff_t top = stride < 0 ? (height - 1) * pitch : lead;

    uint8_t *host = malloc(size);
    if (!host)
        fail_because("out of memory");
    memset(host, 0xff, size);
    for (int y = 0; y < height; y++) {
        for (int x = 0; x < width; x++) {
            const int value =
                sample_of(format, seed, plane + x % step, x / step, y, storage.excess);
            const uint16_t word = (uint16_t)(value << shift | ((1 << shift) - 1));
            memcpy(host + top + y * stride + x * bytes, &word, bytes);
        }
    }
    void **block = &stored->blocks[plane];
    if (storage.place == PAGEABLE) {
        *block = host;
    } else {
        const FoveaMemory memory = stored->picture.memory;
        MUST(fv_device_alloc, device, memory, size, block);
        if (storage.place == PINNED)
            memcpy(*block, host, size);
        else
            MUST(fv_device_copy, device, (Rows){memory, *block}, (Rows){FOVEA_MEMORY_HOST, host},
                 size, 1);
        free(host);
    }
    stored->picture.data[plane] = (uint8_t *)*block + top;
    stored->picture.stride[plane] = stride;
}

static Stored store(Device *device, FoveaFormat format, Storage storage, int seed, int planes)
{
    const FoveaMemory memory = storage.place == ON_DEVICE ? FOVEA_MEMORY_DEVICE : FOVEA_MEMORY_HOST;
    Stored stored = {{sizeof(FoveaPicture), format, memory, storage.packing}, storage.place};
    for (int p = 0; p < imin(planes, storage.packing == FOVEA_PACKING_PLANAR ? 3 : 2); p++)
        store_plane(device, &stored, storage, seed, p);
    return stored;
}

static void discard(Device *device, Stored *stored)
{
    for (int p = 0; p < 3; p++) {
        if (stored->place == PAGEABLE)
            free(stored->blocks[p]);
        else
            fv_device_free(device, stored->picture.memory, stored->blocks[p]);
    }
}

/* Adds a part whose totals are a plane, which gets there by way of working memory. */
static Buffer show_plane(Plan *plan, const FoveaFormat *format, Side side, int plane, int age,
                         bool every_frame)
{
    const int pitch = fv_plan_pitch(plan, plane), height = height_of(format, plane);
    const IngestArgs args = {
        pitch, height, pitch / INGEST_CHUNK, 8, {pitch, .aligned = 1, .step = 1}};
    const Buffer totals = fv_plan_begin(plan, "device", pitch * height, every_frame);
    const Buffer path[] = {fv_plan_plane(plan, side, plane, age),
                           fv_plan_scratch(plan, pitch * height),
                           fv_plan_zeroed(plan, pitch * height), totals};
    const Buffer clamped = fv_plan_zeroed(plan, sizeof(uint32_t));
    for (int i = 1; i < COUNT(path); i++)
        fv_plan_launch(plan, &(Launch){"ingest",
                                       INGEST_GROUP,
                                       ingest_groups(args),
                                       1,
                                       &args,
                                       sizeof(args),
                                       {path[i - 1], [2] = path[i], [4] = clamped}});
    return totals;
}

static int count_wrong(const uint8_t *shown, const Plan *plan, const FoveaFormat *format, int seed,
                       int plane, bool excess)
{
    int wrong = 0;
    for (int y = 0; y < height_of(format, plane); y++)
        for (int x = 0; x < width_of(format, plane); x++)
            wrong += sample_at(shown + y * fv_plan_pitch(plan, plane), x, format->depth > 8) !=
                     imin(sample_of(format, seed, plane, x, y, excess), (1 << format->depth) - 1);
    return wrong;
}

static Storage storage_number(int n)
{
    const FoveaPacking packing = n / 12 % 3 == 1 ? FOVEA_PACKING_SEMI_PLANAR : FOVEA_PACKING_PLANAR;
    return (Storage){n % 3, n / 3 % 4, packing, n / 12 % 3 == 2};
}

static void check_loading(Device *device, FoveaFormat format)
{
    Plan *plan = fv_plan_create(&format);
    Buffer shown[6];
    for (int i = 0; i < 6; i++)
        shown[i] = show_plane(plan, &format, i / 3, i % 3, 0, false);
    Runner *runner;
    MUST(fv_runner_create, &runner, device, plan, 2);

    /* Each side takes all 36 kinds of storage, and meets other kinds on the other side. */
    for (int frame = 0; frame < 36; frame++) {
        const Storage storage[2] = {storage_number(frame), storage_number(frame * 5)};
        Stored ref = store(device, format, storage[0], 2 * frame, 3);
        Stored dis = store(device, format, storage[1], 2 * frame + 1, 3);
        bool clamped;
        MUST(fv_runner_load, runner, frame, &ref.picture, &dis.picture);
        MUST(fv_runner_launch, runner, frame, false);
        MUST(fv_runner_wait, runner, frame, &clamped);
        assert_int_equal(clamped, format.depth % 8 && (storage[0].excess || storage[1].excess));
        for (int i = 0; i < 6; i++)
            if (count_wrong(fv_runner_totals(runner, frame, shown[i]), plan, &format,
                            2 * frame + i / 3, i % 3, storage[i / 3].excess))
                fail_because("%dx%d at %d bits: plane %d of frame %d is wrong", format.width,
                             format.height, format.depth, i, frame);
        discard(device, &ref);
        discard(device, &dis);
    }
    fv_runner_destroy(&runner);
    fv_plan_destroy(&plan);
}

TEST(test_every_storage_gives_the_same_planes)
{
    static const FoveaFormat formats[] = {
        {64, 6, 8, FOVEA_LAYOUT_420},   {75, 9, 8, FOVEA_LAYOUT_420}, {1, 1, 10, FOVEA_LAYOUT_420},
        {64, 40, 10, FOVEA_LAYOUT_420}, {37, 5, 9, FOVEA_LAYOUT_422}, {19, 3, 12, FOVEA_LAYOUT_444},
        {41, 7, 16, FOVEA_LAYOUT_420},
    };
    Device *device = open_named_device("shuffle=5");
    for (int i = 0; i < COUNT(formats); i++)
        check_loading(device, formats[i]);
    fv_device_close(&device);
}

TEST(test_a_picture_on_the_device_may_be_both_sides)
{
    const FoveaFormat format = {40, 6, 10, FOVEA_LAYOUT_400};
    Device *device = open_named_device("");
    Plan *plan = fv_plan_create(&format);
    const Buffer shown[2] = {show_plane(plan, &format, SIDE_REF, 0, 0, false),
                             show_plane(plan, &format, SIDE_DIS, 0, 0, false)};
    Stored both = store(device, format, (Storage){ON_DEVICE, ODD}, 7, 1);
    Runner *runner;
    bool clamped;
    MUST(fv_runner_create, &runner, device, plan, 1);
    MUST(fv_runner_load, runner, 0, &both.picture, &both.picture);
    MUST(fv_runner_launch, runner, 0, false);
    MUST(fv_runner_wait, runner, 0, &clamped);
    for (int side = 0; side < 2; side++) {
        const uint8_t *plane = fv_runner_totals(runner, 0, shown[side]);
        assert_int_equal(count_wrong(plane, plan, &format, 7, 0, false), 0);
    }
    fv_runner_destroy(&runner);
    discard(device, &both);
    fv_plan_destroy(&plan);
    fv_device_close(&device);
}

enum { FRAMES = 24, IN_FLIGHT = 3 };

typedef struct Clip {
    Plan *plan;
    Runner *runner;
    Buffer shown[1 + MAX_HISTORY]; /* by age; age 1 alone also sees skipped frames */
    Stored pictures[FRAMES];
} Clip;

typedef struct Step {
    Clip *clip;
    int frame;
    bool failed;
} Step;

static const FoveaFormat clip_format = {200, 60, 10, FOVEA_LAYOUT_420};

static void *load_frame(void *opaque)
{
    Step *step = opaque;
    const FoveaPicture *ref = &step->clip->pictures[step->frame].picture;
    step->failed |= fv_runner_load(step->clip->runner, step->frame, ref, NULL, NULL) != FOVEA_OK;
    return NULL;
}

static void *score_frame(void *opaque)
{
    Step *step = opaque;
    const Clip *clip = step->clip;
    const bool skipped = step->frame % 4 == 3;
    bool clamped;
    step->failed |= fv_runner_launch(clip->runner, step->frame, skipped, NULL) != FOVEA_OK ||
                    fv_runner_wait(clip->runner, step->frame, &clamped, NULL) != FOVEA_OK ||
                    clamped;
    for (int age = 0; age <= MAX_HISTORY && !step->failed; age++) {
        const uint8_t *shown = fv_runner_totals(clip->runner, step->frame, clip->shown[age]);
        if (skipped && age != 1)
            step->failed = shown[0] || memcmp(shown, shown + 1, 999) != 0;
        else
            step->failed =
                count_wrong(shown, clip->plan, &clip_format, imax(step->frame - age, 0), 0, false);
    }
    return NULL;
}

static void run_at_once(void *(*run)(void *), Clip *clip, int first)
{
    pthread_t threads[IN_FLIGHT];
    Step steps[IN_FLIGHT];
    for (int i = IN_FLIGHT - 1; i >= 0; i--) {
        steps[i] = (Step){clip, first + i};
        assert_int_equal(pthread_create(&threads[i], NULL, run, &steps[i]), 0);
    }
    for (int i = 0; i < IN_FLIGHT; i++)
        pthread_join(threads[i], NULL);
    for (int i = 0; i < IN_FLIGHT; i++)
        if (steps[i].failed)
            fail_because("frame %d is wrong", first + i);
}

/* There is no chroma and no distorted picture, so the runner must not touch them. */
static void check_history(const char *settings)
{
    Device *device = open_named_device(settings);
    Clip clip = {fv_plan_create(&clip_format)};
    for (int age = 0; age <= MAX_HISTORY; age++)
        clip.shown[age] = show_plane(clip.plan, &clip_format, SIDE_REF, 0, age, age == 1);
    assert_int_equal(fv_runner_create(&clip.runner, device, clip.plan, MAX_HISTORY, NULL),
                     FOVEA_ERR_ARGUMENT);
    MUST(fv_runner_create, &clip.runner, device, clip.plan, IN_FLIGHT + MAX_HISTORY);
    for (int frame = 0; frame < FRAMES; frame++)
        clip.pictures[frame] = store(device, clip_format, storage_number(frame), frame, 1);

    for (int frame = 0; frame < FRAMES; frame += IN_FLIGHT) {
        run_at_once(load_frame, &clip, frame);
        run_at_once(score_frame, &clip, frame);
    }
    fv_runner_destroy(&clip.runner);
    for (int frame = 0; frame < FRAMES; frame++)
        discard(device, &clip.pictures[frame]);
    fv_plan_destroy(&clip.plan);
    fv_device_close(&device);
}

TEST(test_history_and_skipping_across_threads)
{
    check_history("");
    check_history("packed");
}

TEST(test_copy_turns_rows_over)
{
    Device *device = open_named_device("");
    char down[] = "abc.def.ghi", up[] = "...........";
    void *block;
    MUST(fv_device_alloc, device, FOVEA_MEMORY_DEVICE, 13, &block);
    const Rows remote = {FOVEA_MEMORY_DEVICE, block, 5};
    MUST(fv_device_copy, device, remote, (Rows){FOVEA_MEMORY_HOST, down, 4}, 3, 3);
    MUST(fv_device_copy, device, (Rows){FOVEA_MEMORY_HOST, up + 8, -4}, remote, 3, 3);
    assert_string_equal(up, "ghi.def.abc");
    fv_device_free(device, FOVEA_MEMORY_DEVICE, block);
    fv_device_close(&device);
}

TEST(test_bad_plans_and_pictures_are_refused)
{
    const FoveaFormat format = {8, 8, 8, FOVEA_LAYOUT_400};
    Device *device = open_named_device("");
    Plan *plan = fv_plan_create(&format);
    Runner *runner;
    FoveaError error;
    show_plane(plan, &format, SIDE_REF, 0, 0, false);
    MUST(fv_runner_create, &runner, device, plan, 1);
    uint8_t samples[64] = {0};
    const FoveaPicture overlapping = {.format = format, .data = {samples}, .stride = {7}};
    assert_int_equal(fv_runner_load(runner, 0, &overlapping, NULL, NULL), FOVEA_ERR_ARGUMENT);
    fv_runner_destroy(&runner);

    fv_plan_launch(plan, &(Launch){"never_needed", 64, 0, 1});
    fv_plan_launch(plan, &(Launch){"absent", 64, 1, 1});
    assert_int_equal(fv_runner_create(&runner, device, plan, 1, &error), FOVEA_ERR_DEVICE);
    assert_non_null(strstr(error.message, "absent"));
    fv_plan_plane(plan, SIDE_REF, 1, 0);
    assert_int_equal(fv_runner_create(&runner, device, plan, 1, NULL), FOVEA_ERR_ARGUMENT);
    assert_null(runner);
    fv_plan_destroy(&plan);
    fv_device_close(&device);
}

TEST_MAIN(cmocka_unit_test(test_a_picture_on_the_device_may_be_both_sides),
          cmocka_unit_test(test_every_storage_gives_the_same_planes),
          cmocka_unit_test(test_history_and_skipping_across_threads),
          cmocka_unit_test(test_copy_turns_rows_over),
          cmocka_unit_test(test_bad_plans_and_pictures_are_refused))
