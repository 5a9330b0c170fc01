/* The commands of a search: the encoders' templates, the user's own words, and cutting a sample. */
#include <math.h>
#include <string.h>

#include "search/search.h"
#include "util/text.h"

enum { MAX_STEPS = 1000000 };

struct Encoder {
    const char *name, *codec; /* the second is ffmpeg's name, which is taken too */
    int low, high;
    bool takes_fractions;
    const char *options[8];
};

static const Encoder encoders[] = {
    {"x264", "libx264", 1, 51, true, {"-preset", "medium"}},
    {"x265", "libx265", 1, 51, true, {"-preset", "medium"}},
    {"svt-av1", "libsvtav1", 1, 63, false, {"-preset", "8"}},
    {"libaom", "libaom-av1", 1, 63, false, {"-b:v", "0", "-cpu-used", "6", "-row-mt", "1"}},
    {"vp9", "libvpx-vp9", 1, 63, false, {"-b:v", "0", "-cpu-used", "2", "-row-mt", "1"}},
};

static const char *const placeholders[] = {"{input}", "{output}", "{value}"};

const char *fovea_encoder_name(int index)
{
    return index >= 0 && index < COUNT(encoders) ? encoders[index].name : NULL;
}

static bool is_named(const char *name, const char *given)
{
    return fv_equal_ignoring_case(name, given, strlen(name) + 1);
}

static FoveaStatus find_encoder(FoveaSearch *search, FoveaError *error)
{
    const char *name = search->params.encoder;
    char known[128] = "";
    for (int i = 0; i < COUNT(encoders); i++) {
        if (is_named(encoders[i].name, name) || is_named(encoders[i].codec, name)) {
            search->encoder = &encoders[i];
            return FOVEA_OK;
        }
        fv_append(known, sizeof(known), "%s%s", i ? ", " : "", encoders[i].name);
    }
    return fv_fail(error, FOVEA_ERR_ARGUMENT,
                   "there is no template for the encoder '%s'; there are %s, or give a command",
                   name, known);
}

static FoveaStatus check_template(FoveaSearch *search, FoveaError *error)
{
    FoveaSearchParams *params = &search->params;
    const Encoder *encoder = search->encoder;
    if (params->low == 0 && params->high == 0) {
        params->low = encoder->low;
        params->high = encoder->high;
    }
    if (params->low < encoder->low || params->high > encoder->high)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "the range for %s must lie within %d:%d",
                       encoder->name, encoder->low, encoder->high);
    const bool whole = params->low == floor(params->low) && params->step == floor(params->step);
    if (!whole && !encoder->takes_fractions)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "ffmpeg gives %s only whole values",
                       encoder->name);
    for (const char *const *word = params->command; *word; word++)
        if (strstr(*word, "{output}") || strcmp(*word, "-crf") == 0)
            return fv_fail(error, FOVEA_ERR_ARGUMENT,
                           "the template for %s sets %s itself; give either an encoder with more "
                           "options for it, or a whole command",
                           encoder->name, *word);
    return FOVEA_OK;
}

static bool mentions(const char *const *words, const char *placeholder)
{
    while (*words && !strstr(*words, placeholder))
        words++;
    return *words != NULL;
}

static FoveaStatus check_own_command(const FoveaSearchParams *params, FoveaError *error)
{
    if (!params->command[0])
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a search needs an encoder, as in --encoder x264, or a command after --");
    for (int i = 0; i < COUNT(placeholders); i++)
        if (!mentions(params->command, placeholders[i]))
            return fv_fail(error, FOVEA_ERR_ARGUMENT,
                           "the command lacks %s; it needs {input}, {output} and {value}",
                           placeholders[i]);
    if (params->low == 0 && params->high == 0)
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "a command needs the values to try, as in --range 18:45");
    return FOVEA_OK;
}

FoveaStatus fv_choose_encoder(FoveaSearch *search, FoveaError *error)
{
    const FoveaSearchParams *params = &search->params;
    if (params->encoder) {
        TRY(find_encoder(search, error));
        TRY(check_template(search, error));
    } else {
        TRY(check_own_command(params, error));
    }
    const double rounding = 1e-9, steps = (params->high - params->low) / params->step + rounding;
    if (!(params->step > 0 && isfinite(params->step) && steps < MAX_STEPS))
        return fv_fail(error, FOVEA_ERR_ARGUMENT,
                       "the step must be above 0, and the range may hold up to %d steps",
                       MAX_STEPS);
    search->range = (Range){params->low, params->step, (int)steps, .higher_is_cheaper = true,
                            .direction_known = search->encoder != NULL};
    return FOVEA_OK;
}

void fv_command_free(Command *command)
{
    for (size_t i = 0; i < command->count; i++)
        free(command->words[i]);
    free((void *)command->words);
    *command = (Command){0};
}

/* Takes the word over. A NULL ends the command. */
static void append(Command *command, char *word)
{
    if (fv_grow((void *)&command->words, command->count, sizeof(char *))) {
        command->words[command->count++] = word;
    } else {
        free(word);
        command->out_of_memory = true;
    }
}

/* Returns the length, and writes the text unless `to` is NULL. What replaces a placeholder is not
 * looked at again, and other braces stay. */
static size_t expand(char *to, const char *word, const char *const *replacements)
{
    size_t length = 0;
    while (*word) {
        const char *piece = word;
        size_t size = 1, taken = 1;
        for (int i = 0; replacements && i < COUNT(placeholders); i++) {
            if (strncmp(word, placeholders[i], strlen(placeholders[i])) == 0) {
                piece = replacements[i];
                size = strlen(piece);
                taken = strlen(placeholders[i]);
            }
        }
        if (to)
            memcpy(to + length, piece, size);
        length += size;
        word += taken;
    }
    return length;
}

static void add_words(Command *command, const char *const *words, const char *const *replacements)
{
    for (; *words; words++) {
        char *word = calloc(expand(NULL, *words, replacements) + 1, 1);
        if (word)
            expand(word, *words, replacements);
        command->out_of_memory |= !word;
        append(command, word);
    }
}

#define ADD(command, ...) add_words(command, (const char *[]){__VA_ARGS__, NULL}, NULL)

static FoveaStatus end_command(FoveaSearch *search, FoveaError *error)
{
    append(&search->command, NULL);
    search->task.command = (const char *const *)search->command.words;
    return search->command.out_of_memory ? fv_no_memory(error) : FOVEA_OK;
}

/* Begins an ffmpeg command that reads the scored track, and neither drops nor repeats a frame.
 * `start` is the time to seek to, or NULL. */
static void start_ffmpeg(FoveaSearch *search, const char *start)
{
    Command *command = &search->command;
    char track[16];
    fv_format(track, sizeof(track), "0:%d", search->stage == STAGE_SAMPLES ? 0 : search->track);
    ADD(command, search->params.ffmpeg, "-nostdin", "-v", "error");
    if (start)
        ADD(command, "-ss", start);
    ADD(command, "-i", search->input, "-map", track, "-fps_mode", "passthrough");
}

FoveaStatus fv_make_encode_command(FoveaSearch *search, FoveaError *error)
{
    Command *command = &search->command;
    char value[32];
    fv_format(value, sizeof(value), "%.12g", search->value);
    const char *const replacements[] = {search->input, search->output, value};
    if (search->encoder) {
        start_ffmpeg(search, NULL);
        ADD(command, "-c:v", search->encoder->codec, "-crf", value);
        add_words(command, search->encoder->options, NULL);
    }
    add_words(command, search->params.command, replacements);
    if (search->encoder)
        ADD(command, search->output);
    return end_command(search, error);
}

/* A sample is lossless. It stays Y4M if the source is, since some encoders read nothing else. */
FoveaStatus fv_make_cut_command(FoveaSearch *search, double start, FoveaError *error)
{
    Command *command = &search->command;
    char from[32], seconds[32];
    fv_format(from, sizeof(from), "%.3f", start);
    fv_format(seconds, sizeof(seconds), "%.3f", search->params.sample_seconds);
    start_ffmpeg(search, from);
    ADD(command, "-t", seconds, "-map_chapters", "-1");
    if (search->full_range) /* otherwise ffmpeg converts its yuvj formats to limited range */
        ADD(command, "-vf", "scale=in_range=full:out_range=full", "-color_range", "pc");
    if (search->is_y4m)
        ADD(command, "-strict", "-1", search->output);
    else
        ADD(command, "-c:v", "ffv1", "-level", "3", "-g", "1", search->output);
    return end_command(search, error);
}
