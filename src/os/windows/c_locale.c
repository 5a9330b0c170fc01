/* Windows cannot give one thread a locale of its own, so Fovea stays in the "C" locale for good.
 * MinGW's printf() and strtod() are linked into each program and DLL, and ask localeconv() for the
 * decimal point. The one here takes the place of the system's. */
#define _CRTIMP // NOLINT(bugprone-reserved-identifier): or <locale.h> says that it is in a DLL

#include "os/c_locale.h"

#include <locale.h>

struct lconv *localeconv(void)
{
    static struct lconv c = {.decimal_point = ".", .thousands_sep = "", .grouping = ""};
    return &c;
}

/* Other code, such as jansson, calls it through this pointer. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
struct lconv *(*__imp_localeconv)(void) = localeconv;

Locale fv_enter_c_locale(void)
{
    return (Locale)localeconv();
}

void fv_leave_c_locale(Locale previous)
{
    (void)previous;
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool fv_equal_ignoring_case(const char *a, const char *b, size_t length)
{
    for (size_t i = 0; i < length && (a[i] || b[i]); i++)
        if (lower_case(a[i]) != lower_case(b[i]))
            return false;
    return true;
}
