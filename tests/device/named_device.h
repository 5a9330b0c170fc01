/* The device under test: that of FOVEA_TEST_BACKEND, or else the emulator. */
#ifndef FV_TESTS_DEVICE_NAMED_DEVICE_H
#define FV_TESTS_DEVICE_NAMED_DEVICE_H

#include "device/runner.h"
#include "harness.h"

/* For calls whose last argument is a FoveaError. */
#define MUST(function, ...)                                                                        \
    do {                                                                                           \
        FoveaError error_ = {""};                                                                  \
        if (function(__VA_ARGS__, &error_) != FOVEA_OK)                                            \
            fail_because("%s: %s", #function, error_.message);                                     \
    } while (0)

/* `settings` is for the emulator; other back ends ignore it. */
static inline Device *open_named_device(const char *settings)
{
    Device *device;
    setenv("FOVEA_EMU", settings, 1);
    MUST(fv_device_open, &device, &(DeviceParams){device_under_test()});
    return device;
}

#endif
