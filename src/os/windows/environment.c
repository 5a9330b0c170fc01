/* Environment variables, as UTF-8. */
#include "os/environment.h"

#include <stdlib.h>

#include "os/windows/win32.h"

enum { LONGEST_NAME = 64, LONGEST_VALUE = 32768 };

const char *fv_getenv(const char *name)
{
    static _Thread_local char value[LONGEST_VALUE * MOST_BYTES_PER_UNIT];
    wchar_t wide_name[LONGEST_NAME], wide_value[LONGEST_VALUE];
    if (fv_to_utf16(name, wide_name, LONGEST_NAME) != 0 ||
        !GetEnvironmentVariableW(wide_name, wide_value, LONGEST_VALUE))
        return NULL;
    return fv_to_utf8(wide_value, value, sizeof(value)) == 0 ? value : NULL;
}
