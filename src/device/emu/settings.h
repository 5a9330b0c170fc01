/* The emulator's settings, from FOVEA_EMU. docs/contributing/emulator.md describes them. */
#ifndef FV_DEVICE_EMU_SETTINGS_H
#define FV_DEVICE_EMU_SETTINGS_H

#include "util/common.h"

typedef struct EmuSettings {
    long width, shuffle, packed, flush_denormals;
    long devices, gpu;
    long wrong_probe, wrong_rounding, wrong_totals, fail_at, largest; /* the faults */
    long faulty; /* how many devices have them, if not all */
} EmuSettings;

/* Gives the settings of one device. */
FoveaStatus fv_emu_read_settings(EmuSettings *settings, int device, FoveaError *error);

#endif
