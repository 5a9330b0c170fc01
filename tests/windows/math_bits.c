/* Prints a hash of each function's results, which must be the same on Linux and on Windows. */
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { TRIALS = 300000 };

static uint64_t state;

/* Between 0 and 1. */
static double uniform(void)
{
    state = state * 6364136223846793005 + 1442695040888963407;
    return (double)(state >> 11) * 0x1p-53;
}

static double exponent(void)
{
    return 60 * uniform() - 40;
}

static double positive(void)
{
    const int scale = (int)exponent();
    return ldexp(1 + uniform(), scale);
}

static double any_power(double x)
{
    return pow(x, 6 * uniform() - 2);
}

static double whole_power(double x)
{
    return pow(x, (int)(8 * uniform()));
}

static double float_power(double x)
{
    return powf((float)x, (float)uniform());
}

int main(void)
{
    static const struct {
        const char *name;
        double (*function)(double), (*argument)(void);
    } cases[] = {
        {"exp", exp, exponent},
        {"exp2", exp2, exponent},
        {"log", log, positive},
        {"log2", log2, positive},
        {"log10", log10, positive},
        {"pow", any_power, positive},
        {"pow of a whole number", whole_power, positive},
        {"powf", float_power, positive},
    };
    for (size_t c = 0; c < sizeof(cases) / sizeof(*cases); c++) {
        uint64_t hash = 0;
        for (int i = 0; i < TRIALS; i++) {
            const double result = cases[c].function(cases[c].argument());
            uint64_t bits;
            memcpy(&bits, &result, sizeof(bits));
            hash = hash * 0x100000001B3 + bits;
        }
        printf("%s: %016" PRIx64 "\n", cases[c].name, hash);
    }
    return 0;
}
