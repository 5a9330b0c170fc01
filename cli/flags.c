/* Reads a command line, and hands each flag to its group. */
#include <assert.h>
#include <stdio.h>
#include <string.h>

#include "parser.h"

enum {
    MAX_FLAGS = 128,
    STRAY_WORD = 1,     /* what getopt_long() returns for a word that belongs to no flag */
    IGNORED_FLAG = 'c', /* libvmaf accepts it, and ignores it too */
};

const Syntax fovea_syntax = {
    {&input_flags, &score_flags, &judge_flags, &output_flags, &map_flags, &hardware_flags}};
const Syntax vmaf_syntax = {
    {&input_flags, &score_flags, &judge_flags, &output_flags, &map_flags, &hardware_flags},
    .as_libvmaf = true};

/* The leading "-" makes getopt_long() return stray words in their order, and the ":" after it tells
 * a missing value from an unknown flag. */
static const char letters[] = "-:r:d:w:h:p:b:m:o:c:nqv";

/* What getopt_long() returns for a flag: its letter, or a number that no other group uses. */
static int flag_id(int group, const Flag *flag)
{
    return flag->code < FIRST_CODE ? flag->code : flag->code + group * FIRST_CODE;
}

static const Flag *find_flag(const Syntax *syntax, int id, const FlagGroup **group)
{
    for (int g = 0; syntax->groups[g]; g++) {
        *group = syntax->groups[g];
        for (const Flag *flag = syntax->groups[g]->flags; flag->name; flag++)
            if (flag_id(g, flag) == id)
                return flag;
    }
    return NULL;
}

static int next_flag(const Syntax *syntax, int argc, char **argv, bool with_new_flags)
{
    struct option options[MAX_FLAGS] = {0};
    int count = 0;
    for (int g = 0; syntax->groups[g]; g++) {
        for (const Flag *flag = syntax->groups[g]->flags; flag->name; flag++) {
            assert(count + 1 < MAX_FLAGS);
            if (with_new_flags || flag->origin != NEW_FLAG)
                options[count++] =
                    (struct option){flag->name, flag->argument, NULL, flag_id(g, flag)};
        }
    }
    return getopt_long(argc, argv, letters, options, NULL);
}

/* The flag that `word` may have meant, or NULL. */
static const char *nearest_flag(const Syntax *syntax, const char *word)
{
    char name[64];
    word += strspn(word, "-");
    snprintf(name, sizeof(name), "%.*s", (int)strcspn(word, "="), word);
    FoveaNearest nearest = {name};
    for (int g = 0; syntax->groups[g]; g++)
        for (const Flag *flag = syntax->groups[g]->flags; flag->name; flag++)
            fovea_consider_name(&nearest, flag->name);
    return nearest.name;
}

/* `word` holds the flag that getopt_long() refused. */
static bool refuse(const Syntax *syntax, int id, const char *word, FoveaError *error)
{
    const FlagGroup *group;
    const Flag *flag = find_flag(syntax, optopt, &group);
    /* BSD's getopt_long(), and so MinGW's, also gives a colon for a value that is not wanted. */
    if (id == ':' && !strchr(word, '='))
        return fail(error, "%s needs a value", word);
    char hint[96] = "";
    const char *meant = nearest_flag(syntax, word);
    if (meant)
        snprintf(hint, sizeof(hint), "; did you mean --%s?", meant);
    if (strncmp(word, "--", 2) != 0)
        return fail(error, "unknown flag -%c in '%s'%s", optopt, word, hint);
    if (flag)
        return fail(error, "--%s takes no value", flag->name);
    return fail(error, "unknown or ambiguous flag '%s'%s", word, hint);
}

static bool apply_flag(Parser *parser, int id)
{
    const Syntax *syntax = parser->syntax;
    parser->list_flag = 0;
    if (id == IGNORED_FLAG)
        return true;
    const FlagGroup *group;
    const Flag *flag = find_flag(syntax, id, &group);
    if (!flag)
        return fail(parser->error, "this command takes no -%c", id);
    if (flag->takes_list && !syntax->as_libvmaf)
        parser->list_flag = id;
    if (flag->origin != LIBVMAF_FLAG)
        parser->flags->fovea_flag = flag->name;
    parser->value = (Value){flag->name, optarg, parser->error};
    return group->apply(parser, flag->code);
}

/* Takes a word that is neither a flag nor a flag's first value. */
static bool apply_word(Parser *parser)
{
    Flags *flags = parser->flags;
    if (parser->list_flag)
        return apply_flag(parser, parser->list_flag);
    if (parser->syntax->take_word)
        return parser->syntax->take_word(parser, optarg);
    if (flags->action == ACTION_LIST && !flags->list_topic)
        flags->list_topic = optarg;
    else if (!flags->stray_word)
        flags->stray_word = optarg;
    return true;
}

static bool settle(Parser *parser)
{
    if (parser->flags->action == ACTION_SELF_TEST)
        return hardware_flags.settle(parser);
    if (parser->flags->action != ACTION_SCORE)
        return true;
    for (const FlagGroup *const *group = parser->syntax->groups; *group; group++)
        if ((*group)->settle && !(*group)->settle(parser))
            return false;
    return true;
}

bool flags_parse(Flags *flags, const Syntax *syntax, int argc, char **argv, FoveaError *error)
{
    memset(flags, 0, sizeof(*flags));
    flags->reference = flags->distorted = (FoveaInput)FOVEA_INPUT_INIT;
    flags->job = (FoveaJobParams)FOVEA_JOB_PARAMS_INIT;
    flags->context = (FoveaParams){.struct_size = sizeof(FoveaParams), .backend = "auto"};
    flags->request = fovea_request_create();
    flags->criteria = fovea_criteria_create();
    if (!flags->request || !flags->criteria)
        return fail(error, "out of memory");
    Parser parser = {flags, error, syntax};

    optind = 0; /* starts getopt_long() afresh */
    for (int word = 1, id; (id = next_flag(syntax, argc, argv, true)) != -1; word = optind) {
        /* An ambiguous abbreviation may still be unique among the older flags. */
        if (id == '?' && !optopt) {
            optind = word;
            id = next_flag(syntax, argc, argv, false);
        }
        if (id == '?' || id == ':')
            return refuse(syntax, id, argv[word], error);
        const bool applied = id == STRAY_WORD ? apply_word(&parser) : apply_flag(&parser, id);
        if (!applied)
            return false;
    }
    flags->rest = argv + optind;
    return settle(&parser);
}

void flags_free(Flags *flags)
{
    fovea_request_destroy(&flags->request);
    fovea_criteria_destroy(&flags->criteria);
}
