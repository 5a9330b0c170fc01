/* Takes the place of the system's strerror(), whose words for some values would not tell the user
 * what fv_last_errno() meant by them. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

char *strerror(int code) // NOLINT(readability-inconsistent-declaration-parameter-name)
{
    switch (code) {
    case EBUSY:
        return "Another program has it open";
    case EILSEQ:
        return "Windows does not allow such a name";
    case ENOEXEC:
        return "It is no .exe program; start a script through its interpreter, such as cmd /c";
    case ENOMEM:
        return "Cannot allocate memory";
    default:
        return code >= 0 && code < _sys_nerr ? _sys_errlist[code] : "Unknown error";
    }
}
