/* The barrier probe's memory, for the device and for the host. */
#ifndef FV_DEVICE_OPENCL_PROBES_H
#define FV_DEVICE_OPENCL_PROBES_H

enum { BARRIER_GROUP = 64, BARRIER_WRITERS = BARRIER_GROUP / 2 };

typedef struct BarrierArgs {
    int mark;
} BarrierArgs;

typedef struct BarrierProbe {
    int rounds; /* 1 */
    int marks[BARRIER_GROUP];
} BarrierProbe;

#endif
