#include "os/c_locale.h"

#include <locale.h>
#include <strings.h>
#ifdef __APPLE__
#include <xlocale.h>
#endif

Locale fv_enter_c_locale(void)
{
    const locale_t c = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c ? (Locale)uselocale(c) : NULL;
}

void fv_leave_c_locale(Locale previous)
{
    if (previous)
        freelocale(uselocale((locale_t)previous));
}

bool fv_equal_ignoring_case(const char *a, const char *b, size_t length)
{
    Locale previous = fv_enter_c_locale();
    const bool equal = strncasecmp(a, b, length) == 0;
    fv_leave_c_locale(previous);
    return equal;
}
