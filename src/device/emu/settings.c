/* Parses FOVEA_EMU, a list such as "width=16,packed". */
#include "device/emu/settings.h"

#include <string.h>

#include "os/environment.h"

static long *find_setting(EmuSettings *settings, const char *name, size_t length)
{
    const struct {
        const char *name;
        long *value;
    } table[] = {
        {"width", &settings->width},
        {"shuffle", &settings->shuffle},
        {"packed", &settings->packed},
        {"flush-denormals", &settings->flush_denormals},
        {"devices", &settings->devices},
        {"gpu", &settings->gpu},
        {"wrong-probe", &settings->wrong_probe},
        {"wrong-rounding", &settings->wrong_rounding},
        {"wrong-totals", &settings->wrong_totals},
        {"fail-at", &settings->fail_at},
        {"largest", &settings->largest},
        {"faulty", &settings->faulty},
    };
    for (int i = 0; i < COUNT(table); i++)
        if (strlen(table[i].name) == length && memcmp(table[i].name, name, length) == 0)
            return table[i].value;
    return NULL;
}

/* Reads "NAME=NUMBER", or "NAME", which means 1. */
static bool read_setting(EmuSettings *settings, const char *text, size_t length)
{
    const size_t name_length = strcspn(text, "=,");
    long *setting = find_setting(settings, text, name_length);
    if (!setting)
        return false;
    *setting = 1;
    if (name_length == length)
        return true;
    const char *number = text + name_length + 1;
    char *end;
    *setting = strtol(number, &end, 10);
    return end > number && end == text + length && *setting >= 0;
}

FoveaStatus fv_emu_read_settings(EmuSettings *settings, int device, FoveaError *error)
{
    *settings = (EmuSettings){.width = 32, .devices = 1};
    const char *text = fv_getenv("FOVEA_EMU");
    while (text && *text) {
        const size_t length = strcspn(text, ",");
        if (!read_setting(settings, text, length))
            return fv_fail(error, FOVEA_ERR_ARGUMENT, "FOVEA_EMU: cannot understand \"%.*s\"",
                           (int)length, text);
        text += length + strspn(text + length, ",");
    }
    if (settings->width != 16 && settings->width != 32 && settings->width != 64)
        return fv_fail(error, FOVEA_ERR_ARGUMENT, "FOVEA_EMU: width must be 16, 32 or 64");
    if (settings->faulty && device >= settings->faulty) {
        settings->wrong_probe = settings->wrong_rounding = settings->wrong_totals = 0;
        settings->fail_at = settings->largest = 0;
    }
    return FOVEA_OK;
}
