/* Runs a plan on a device, with several frames in flight.
 *
 * Frame n uses slot n % slots. Its steps are load, launch and wait, in that order, on any threads.
 * Steps of different frames may overlap, within three rules that the caller keeps:
 *  - a frame is launched after the loads of the earlier frames that it reads have returned;
 *  - a slot is loaded again after the waits of all frames that read it have returned;
 *  - if the plan reads a whole history, frame n is launched after the wait of frame
 *    n - (slots - history) has returned, since slots then share their scratch memory. */
#ifndef FV_DEVICE_RUNNER_H
#define FV_DEVICE_RUNNER_H

#include "device/device.h"
#include "device/plan.h"

typedef struct Runner Runner;

/* The plan and the device must outlive the runner. `slots` exceeds the oldest age that is read. */
FoveaStatus fv_runner_create(Runner **runner, Device *device, const Plan *plan, int slots,
                             FoveaError *error);
/* Waits for the device first, so that borrowed pictures are free afterwards. */
void fv_runner_destroy(Runner **runner);

/* Starts to copy the planes that the plan reads, from the host or the device, unpacking and
 * clamping them on the way. The pictures are in use until the frame's wait returns. */
FoveaStatus fv_runner_load(Runner *runner, int64_t frame, const FoveaPicture *ref,
                           const FoveaPicture *dis, FoveaError *error);
/* For a plan that mirrors the clip's start. Called before any launch, it promises that the first
 * `frames` frames are loaded before the first launch. They are the whole clip, or more than the
 * plan's history. */
void fv_runner_open_with(Runner *runner, int frames);
/* Loads a frame's converted pictures (see fv_plan_read_converted()), before its first pair. */
FoveaStatus fv_runner_load_converted(Runner *runner, int64_t frame, const FoveaPicture pair[2],
                                     FoveaError *error);
/* For a `skipped` frame, only the parts that see every frame run. */
FoveaStatus fv_runner_launch(Runner *runner, int64_t frame, bool skipped, FoveaError *error);
/* `clamped` tells whether a sample exceeded its depth. */
FoveaStatus fv_runner_wait(Runner *runner, int64_t frame, bool *clamped, FoveaError *error);
/* The host's copy of a buffer from fv_plan_begin(), valid from the wait to the slot's next load. */
const void *fv_runner_totals(const Runner *runner, int64_t frame, Buffer totals);

#endif
