/* A compiled module, as the plug-in's host code sees it. */
#ifndef FV_DEVICE_SYCL_MODULE_H
#define FV_DEVICE_SYCL_MODULE_H

#include <sycl/handler.hpp>
#include <sycl/kernel_bundle.hpp>

#include "device/backend.h"

namespace fv_sycl
{

/* A kernel, compiled for one sub-group size. */
struct Variant {
    int subgroup_size;
    sycl::kernel_id (*id)();
    void (*launch)(sycl::handler &handler, const Dispatch &dispatch);
};

struct Forms {
    Variant stated, other; /* `other` runs only when its size is forced */
};

/* A module is an array of these that ends with an empty one. */
struct Entry {
    const char *name;
    Forms large_registers; /* may ask for the large register file */
    Forms small_registers; /* for devices that lack it */
};

} // namespace fv_sycl

#endif
