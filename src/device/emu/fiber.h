/* Cooperative fibers, known to AddressSanitizer and ThreadSanitizer. */
#ifndef FV_DEVICE_EMU_FIBER_H
#define FV_DEVICE_EMU_FIBER_H

typedef struct Fiber Fiber;

/* Returns the fiber that runs after it has ended. */
typedef Fiber *(*FiberMain)(void *opaque);

/* Without `run`, a fiber stands for whichever thread switches away from it. */
Fiber *fv_fiber_create(FiberMain run, void *opaque);
void fv_fiber_destroy(Fiber *fiber);
/* `from` is the one that is running. */
void fv_fiber_switch(Fiber *from, Fiber *to);

#endif
