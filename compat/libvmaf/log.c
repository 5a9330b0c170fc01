/* Messages on stderr, in libvmaf's form. */
#include <stdarg.h>

#include "layer.h"

static atomic_int latest_level = VMAF_LOG_LEVEL_ERROR;

void fv_vmaf_set_log_level(enum VmafLogLevel level)
{
    latest_level = (int)level;
}

static void print(const VmafContext *vmaf, enum VmafLogLevel level, const char *message)
{
    if ((int)level <= (vmaf ? (int)vmaf->config.log_level : latest_level))
        fprintf(stderr, "libvmaf %s %s\n", level == VMAF_LOG_LEVEL_ERROR ? "ERROR" : "WARNING",
                message);
}

void fv_vmaf_log_warning(void *vmaf, const FoveaWarning *warning)
{
    print(vmaf, VMAF_LOG_LEVEL_WARNING, warning->message);
}

int fv_vmaf_fail(const VmafContext *vmaf, FoveaStatus status, const char *format, ...)
{
    FoveaError error;
    va_list args;
    va_start(args, format);
    vsnprintf(error.message, sizeof(error.message), format, args);
    va_end(args);
    print(vmaf, VMAF_LOG_LEVEL_ERROR, error.message);
    return error_code(status);
}

int fv_vmaf_check(const VmafContext *vmaf, FoveaStatus status)
{
    if (status < 0)
        print(vmaf, VMAF_LOG_LEVEL_ERROR, fovea_error(vmaf->engine));
    return error_code(status);
}
