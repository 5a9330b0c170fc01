/* The pairer, on synthetic thumbnails and times. Its steps are spelt as runs: "5. 2m 9." is five
 * pairs, two frames missing by a shift, and nine pairs. */
#include <math.h>
#include <string.h>

#include "../harness.h"
#include "pairing/pairer.h"
#include "util/text.h"

enum { MAX_FRAMES = 700, CELLS = THUMB_WIDTH * THUMB_HEIGHT, LEVEL = 16 };

static const double PERIOD = 0.04;

/* What a source shows. */
typedef struct Scene {
    double speed; /* of its pan, in cells a frame */
    int loop;     /* after so many frames it starts again; 0 for never */
    int hold;     /* each picture lasts so many more frames */
    int flash;    /* one frame in so many is far brighter */
    float grain;  /* in levels */
} Scene;

typedef struct Clip {
    Thumb thumbs[MAX_FRAMES];
    double times[MAX_FRAMES];
    int count;
    const int64_t *head;
    int64_t farthest; /* that was asked for, from the head */
} Clip;

static const Scene PAN = {.speed = 0.5};
static Clip reference, encode;
static bool captioned; /* the encode's lowest quarter is white */

static float noise(uint64_t *seed)
{
    return (float)(next_random(seed) >> 16) / 32768 - 1;
}

/* Random values at whole `x`, and straight lines between. */
static float texture(double x, int y)
{
    float ends[2];
    for (int i = 0; i < 2; i++) {
        uint64_t seed = ((uint64_t)x + (uint64_t)i + 1) * 0x9E3779B97F4A7C15 ^ (uint64_t)y << 40;
        next_random(&seed);
        seed ^= seed >> 29;
        ends[i] = noise(&seed);
    }
    return ends[0] + (ends[1] - ends[0]) * (float)(x - floor(x));
}

/* Adds source frames, from `first` up to `end` by `stride`, one PERIOD after another. */
static void add(Clip *clip, Scene scene, int first, int end, int stride)
{
    for (int frame = first; frame < end; frame += stride) {
        int moment = scene.loop ? frame % scene.loop : frame;
        moment -= moment % (scene.hold + 1);
        const float base = scene.flash && frame % scene.flash == 0 ? 170 : 100;
        uint64_t grain = 77 * (uint64_t)frame + 1, coding = 1000003 * (uint64_t)clip->count + 5;
        int32_t sums[CELLS];
        for (int i = 0; i < CELLS; i++) {
            const int x = i % THUMB_WIDTH, y = i / THUMB_WIDTH;
            float level = base + 60 * texture((x + scene.speed * moment) / 4, y);
            level += scene.grain * noise(&grain) + (clip == &encode ? noise(&coding) : 0);
            if (clip == &encode && captioned && y >= 27)
                level = 235;
            sums[i] = (int32_t)(LEVEL * level);
        }
        fv_thumb_from_sums(&clip->thumbs[clip->count], sums, LEVEL);
        clip->times[clip->count] = clip->count * PERIOD;
        clip->count++;
    }
}

static void begin(Scene scene, int frames)
{
    reference.count = encode.count = 0;
    reference.farthest = encode.farthest = 0;
    captioned = false;
    add(&reference, scene, 0, frames, 1);
}

static void repeat(Scene scene, int frame, int times)
{
    for (int i = 0; i < times; i++)
        add(&encode, scene, frame, frame + 1, 1);
}

static void delay(Clip *clip, int first, double periods)
{
    for (int i = first; i < clip->count; i++)
        clip->times[i] += periods * PERIOD;
}

static void set_period(Clip *clip, double period)
{
    for (int i = 0; i < clip->count; i++)
        clip->times[i] = i * period;
}

static FoveaStatus get(void *opaque, int64_t position, FrameInfo *info)
{
    Clip *clip = opaque;
    assert_true(position >= 0 && position >= *clip->head - PAST_COLUMNS);
    if (position >= clip->count)
        return FOVEA_END;
    if (position - *clip->head > clip->farthest)
        clip->farthest = position - *clip->head;
    *info = (FrameInfo){clip->times[position], &clip->thumbs[position]};
    return FOVEA_OK;
}

static char letter_of(PathStep step)
{
    if (step.kind == STEP_MISSING)
        return "rgm"[step.cause]; /* by rate, in a gap, by a shift */
    if (step.kind == STEP_EXTRA)
        return step.cause == CAUSE_SHIFT ? 'x' : 'q';
    if (step.lost || step.unsure)
        return '?';
    return step.freezes ? 'F' : '.';
}

static const char *spell(double ratio, bool trusted, bool by_content)
{
    static Pairer pairer;
    static char text[2048];
    fv_pairer_init(&pairer, (FrameSource){get, &reference}, (FrameSource){get, &encode},
                   (Timing){true, trusted, PERIOD, ratio, encode.count, reference.count},
                   by_content, 200);
    reference.head = &pairer.cursor.column;
    encode.head = &pairer.cursor.row;
    char steps[2 * MAX_FRAMES + 1] = "";
    for (int n = 0; *reference.head < reference.count && *encode.head < encode.count; n++) {
        PathStep step;
        assert_int_equal(fv_pairer_next(&pairer, &step), FOVEA_OK);
        steps[n] = letter_of(step);
    }
    text[0] = '\0';
    for (const char *run = steps; *run;) {
        const int length = (int)strspn(run, (char[]){*run, '\0'});
        fv_append(text, sizeof(text), "%s%d%c", run == steps ? "" : " ", length, *run);
        run += length;
    }
    return text;
}

#define assert_path(expected) assert_string_equal(spell(1, true, true), expected)

TEST(test_an_aligned_clip_pays_for_no_search)
{
    for (int overlay = 0; overlay < 2; overlay++) {
        begin(PAN, 60);
        captioned = overlay;
        add(&encode, PAN, 0, 60, 1);
        assert_path("60.");
        assert_in_range(reference.farthest, 0, 3);
        assert_in_range(encode.farthest, 0, 2);
    }
}

TEST(test_ties_go_to_the_plain_path)
{
    const Scene scenes[] = {{0}, {.grain = 5}, {0.5, .loop = 5}, {0.5, .hold = 3}, {.flash = 4}};
    for (int i = 0; i < COUNT(scenes); i++) {
        begin(scenes[i], 70);
        add(&encode, scenes[i], 0, 70, 1);
        assert_path("70.");
    }
}

TEST(test_shifts_are_found_where_they_happen)
{
    const Scene scenes[] = {PAN, {.grain = 5}, {0.5, .flash = 4}};
    for (int i = 0; i < 2 * COUNT(scenes); i++) {
        const Scene scene = scenes[i / 2];
        begin(scene, 120);
        captioned = i % 2;
        add(&encode, scene, 3, 30, 1);
        add(&encode, scene, 42, 80, 1);
        repeat(scene, 79, 5);
        add(&encode, scene, 80, 120, 1);
        assert_path("3m 27. 12m 38. 5x 40.");
    }
}

TEST(test_a_poster_and_a_freeze_are_scored)
{
    begin(PAN, 150);
    repeat(PAN, 130, 1);
    add(&encode, PAN, 1, 40, 1);
    repeat(PAN, 39, 60);
    add(&encode, PAN, 100, 150, 1);
    assert_path("40. 1F 109.");
}

TEST(test_offsets_beyond_any_grid)
{
    begin(PAN, 660);
    add(&encode, PAN, 600, 660, 1);
    assert_path("600m 60.");
    begin(PAN, 80);
    add(&encode, PAN, 0, 30, 1);
    add(&encode, PAN, 2000, 2600, 1);
    add(&encode, PAN, 30, 80, 1);
    assert_path("30. 600x 50.");
}

TEST(test_content_tells_a_gap_from_a_pause)
{
    static const int lengths[] = {1, 12, 300};
    for (int i = 0; i < COUNT(lengths); i++) {
        const int length = lengths[i];
        begin(PAN, length + 60);
        add(&encode, PAN, 0, 30, 1);
        add(&encode, PAN, 30 + length, 60 + length, 1);
        delay(&encode, 30, length);
        char expected[32];
        fv_format(expected, sizeof(expected), "30. %dg 30.", length);
        assert_path(expected);
        assert_string_equal(spell(1, true, false), expected);

        encode.count = 0;
        add(&encode, PAN, 0, 60, 1);
        delay(&encode, 30, length);
        assert_path("60.");
    }
}

TEST(test_bursts_and_a_gap_in_the_reference)
{
    begin(PAN, 60);
    add(&encode, PAN, 0, 60, 1);
    delay(&reference, 20, 10);
    assert_path("60.");
    for (int i = 0; i < 60; i++)
        reference.times[i] = encode.times[i] = (i - i % 3) * PERIOD + i % 3 * 0.001;
    assert_path("60.");
    assert_string_equal(spell(1, true, false), "60.");
}

TEST(test_content_overrules_a_guess_about_the_rate)
{
    for (int trusted = 0; trusted < 2; trusted++) {
        begin(PAN, 9);
        add(&encode, PAN, 0, 9, 2);
        set_period(&encode, 2 * PERIOD);
        assert_string_equal(spell(2, trusted, true), "1. 1r 1. 1r 1. 1r 1. 1r 1.");
        begin(PAN, 60);
        add(&encode, PAN, 0, 57, 1);
        set_period(&encode, 2 * PERIOD);
        assert_string_equal(spell(2, trusted, true), "57.");
    }
}

TEST(test_lengths_lend_weight_to_faint_evidence)
{
    const Scene creep = {.speed = 0.025};
    begin(creep, 0);
    add(&reference, creep, 1, 100, 1);
    add(&encode, creep, 0, 100, 1);
    assert_path("1x 99.");
    begin(creep, 99);
    add(&encode, creep, 0, 100, 1);
    assert_path("99.");
}

TEST(test_a_doubled_rate_pairs_the_first_copies)
{
    begin(PAN, 4);
    for (int frame = 0; frame < 4; frame++)
        repeat(PAN, frame, 2);
    set_period(&encode, PERIOD / 2);
    assert_string_equal(spell(0.5, true, true), "1. 1q 1. 1q 1. 1q 1.");
}

TEST(test_unrelated_clips_stay_and_say_so)
{
    begin(PAN, 40);
    add(&encode, PAN, 1000, 1040, 1);
    assert_path("23. 1? 16.");
}

TEST_MAIN(cmocka_unit_test(test_an_aligned_clip_pays_for_no_search),
          cmocka_unit_test(test_ties_go_to_the_plain_path),
          cmocka_unit_test(test_shifts_are_found_where_they_happen),
          cmocka_unit_test(test_a_poster_and_a_freeze_are_scored),
          cmocka_unit_test(test_offsets_beyond_any_grid),
          cmocka_unit_test(test_content_tells_a_gap_from_a_pause),
          cmocka_unit_test(test_bursts_and_a_gap_in_the_reference),
          cmocka_unit_test(test_content_overrules_a_guess_about_the_rate),
          cmocka_unit_test(test_lengths_lend_weight_to_faint_evidence),
          cmocka_unit_test(test_a_doubled_rate_pairs_the_first_copies),
          cmocka_unit_test(test_unrelated_clips_stay_and_say_so))
