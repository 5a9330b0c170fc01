/* Parses LIBSVM's text form of a regressor, and evaluates the regressor. */
#include "model/svm.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <string.h>

#include "util/text.h"

enum { WORD_SIZE = 32 };

typedef struct Reader {
    const char *at;
    int line; /* from 1 */
    FoveaError *error;
} Reader;

#define bad_line(reader, format, ...)                                                              \
    fv_fail((reader)->error, FOVEA_ERR_DATA, "line %d of the LIBSVM text: " format,                \
            (reader)->line, __VA_ARGS__)

/* Skips blanks, and says whether the line is over. */
static bool line_ends(Reader *reader)
{
    while (*reader->at != '\n' && isspace((unsigned char)*reader->at))
        reader->at++;
    return *reader->at == '\n' || !*reader->at;
}

/* Moves to the next word, on this line or a later one. False at the end of the text. */
static bool find_word(Reader *reader)
{
    for (; line_ends(reader); reader->at++, reader->line++) {
        if (!*reader->at)
            return false;
    }
    return true;
}

/* Reads the next word of the line, which is cut if long and empty if there is none. */
static const char *read_word(Reader *reader, char word[WORD_SIZE])
{
    int length = 0;
    line_ends(reader);
    for (; *reader->at && !isspace((unsigned char)*reader->at); reader->at++) {
        if (length < WORD_SIZE - 1)
            word[length++] = *reader->at;
    }
    word[length] = '\0';
    return word;
}

static FoveaStatus expected(Reader *reader, const char *what)
{
    char word[WORD_SIZE];
    return bad_line(reader, "expected %s, found '%s'", what, read_word(reader, word));
}

static FoveaStatus read_number(Reader *reader, double *value)
{
    if (line_ends(reader))
        return expected(reader, "a number");
    char *end;
    *value = strtod(reader->at, &end);
    if (!isfinite(*value) || (*end && !isspace((unsigned char)*end)))
        return expected(reader, "a finite number");
    reader->at = end;
    return FOVEA_OK;
}

/* Saturates at INT_MAX. */
static FoveaStatus read_count(Reader *reader, int *count)
{
    if (line_ends(reader) || !isdigit((unsigned char)*reader->at))
        return expected(reader, "a whole number");
    char *end;
    const long value = strtol(reader->at, &end, 10);
    *count = value < INT_MAX ? (int)value : INT_MAX;
    reader->at = end;
    return FOVEA_OK;
}

static FoveaStatus read_kernel(Reader *reader, SvmKernel *kernel)
{
    static const char *const names[] = {[SVM_LINEAR] = "linear",
                                        [SVM_POLYNOMIAL] = "polynomial",
                                        [SVM_RBF] = "rbf",
                                        [SVM_SIGMOID] = "sigmoid"};
    char word[WORD_SIZE];
    read_word(reader, word);
    for (int i = 0; i < COUNT(names); i++) {
        if (strcmp(word, names[i]) == 0) {
            *kernel = (SvmKernel)i;
            return FOVEA_OK;
        }
    }
    return bad_line(reader, "kernel_type '%s' is not rbf, linear, polynomial or sigmoid", word);
}

static FoveaStatus read_setting(Reader *reader, const char *key, Svm *svm)
{
    if (strcmp(key, "svm_type") == 0) {
        char type[WORD_SIZE];
        if (!fv_has_word("nu_svr epsilon_svr", read_word(reader, type)))
            return bad_line(reader, "svm_type '%s' is not nu_svr or epsilon_svr", type);
        return FOVEA_OK;
    }
    if (strcmp(key, "nr_class") == 0) {
        int classes = 0;
        TRY(read_count(reader, &classes));
        return classes == 2 ? FOVEA_OK : bad_line(reader, "nr_class is %d, not 2", classes);
    }
    if (strcmp(key, "kernel_type") == 0)
        return read_kernel(reader, &svm->kernel);
    if (strcmp(key, "total_sv") == 0)
        return read_count(reader, &svm->vectors);
    if (strcmp(key, "degree") == 0)
        return read_count(reader, &svm->degree);
    if (strcmp(key, "gamma") == 0)
        return read_number(reader, &svm->gamma);
    if (strcmp(key, "coef0") == 0)
        return read_number(reader, &svm->coef0);
    if (strcmp(key, "rho") == 0)
        return read_number(reader, &svm->rho);
    if (strcmp(key, "probA") == 0) {
        double unused; /* LIBSVM's estimate of the noise, which plays no part in a score */
        return read_number(reader, &unused);
    }
    return bad_line(reader, "unknown setting '%s'", key);
}

static FoveaStatus read_header(Reader *reader, Svm *svm)
{
    static const char *const required[] = {"svm_type", "kernel_type", "total_sv", "rho",
                                           "gamma",    "coef0",       "degree"};
    static const int required_count[] = {
        [SVM_LINEAR] = 4, [SVM_RBF] = 5, [SVM_SIGMOID] = 6, [SVM_POLYNOMIAL] = 7};
    bool seen[COUNT(required)] = {0};

    for (;;) {
        char key[WORD_SIZE];
        if (!find_word(reader))
            return expected(reader, "the line 'SV'");
        if (strcmp(read_word(reader, key), "SV") == 0)
            break;
        TRY(read_setting(reader, key, svm));
        if (!line_ends(reader))
            return expected(reader, "the end of the line");
        for (int i = 0; i < COUNT(required); i++)
            seen[i] |= strcmp(key, required[i]) == 0;
    }
    for (int i = 0; i < required_count[svm->kernel]; i++) {
        if (!seen[i])
            return bad_line(reader, "%s is missing before 'SV'", required[i]);
    }
    return FOVEA_OK;
}

/* "coefficient index:value ...", into a row of zeros. */
static FoveaStatus read_vector(Reader *reader, double *row, int dimensions)
{
    TRY(read_number(reader, &row[0]));
    for (int previous = 0, index = 0; !line_ends(reader); previous = index) {
        TRY(read_count(reader, &index));
        if (*reader->at != ':')
            return expected(reader, "':' after an index");
        if (index <= previous || index > dimensions)
            return bad_line(reader, "index %d is out of order, or not one of the %d features",
                            index, dimensions);
        reader->at++;
        TRY(read_number(reader, &row[index]));
    }
    return FOVEA_OK;
}

FoveaStatus fv_svm_parse(Svm *svm, const char *text, int dimensions, int max_vectors,
                         FoveaError *error)
{
    Reader reader = {.at = text, .line = 1, .error = error};
    *svm = (Svm){.dimensions = dimensions};
    TRY(read_header(&reader, svm));
    if (svm->vectors > max_vectors)
        return FOVEA_ERR_UNSUPPORTED;

    const size_t row_size = (size_t)dimensions + 1;
    svm->rows = calloc(svm->vectors ? svm->vectors : 1, row_size * sizeof(double));
    if (!svm->rows)
        return fv_no_memory(error);
    for (int i = 0; i < svm->vectors; i++) {
        if (!find_word(&reader))
            return bad_line(&reader, "only %d of %d support vectors are there", i, svm->vectors);
        TRY(read_vector(&reader, svm->rows + i * row_size, dimensions));
    }
    if (find_word(&reader))
        return bad_line(&reader, "more support vectors than total_sv, which is %d", svm->vectors);
    return FOVEA_OK;
}

static double dot(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += a[i] * b[i];
    return sum;
}

static double squared_distance(const double *a, const double *b, int count)
{
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += (a[i] - b[i]) * (a[i] - b[i]);
    return sum;
}

/* By repeated squaring, as in LIBSVM; pow() rounds differently. */
static double power(double base, int exponent)
{
    double result = 1;
    for (; exponent; exponent >>= 1) {
        if (exponent & 1)
            result *= base;
        base *= base;
    }
    return result;
}

static double kernel(const Svm *svm, const double *x, const double *vector)
{
    if (svm->kernel == SVM_RBF)
        return exp(-svm->gamma * squared_distance(x, vector, svm->dimensions));
    const double product = dot(x, vector, svm->dimensions);
    if (svm->kernel == SVM_LINEAR)
        return product;
    const double affine = svm->gamma * product + svm->coef0;
    return svm->kernel == SVM_SIGMOID ? tanh(affine) : power(affine, svm->degree);
}

double fv_svm_predict(const Svm *svm, const double *x)
{
    const double *row = svm->rows;
    double sum = 0;
    for (int i = 0; i < svm->vectors; i++, row += svm->dimensions + 1)
        sum += row[0] * kernel(svm, x, row + 1);
    return sum - svm->rho;
}
