/* The OpenCL loader, opened at run time. These are the parts of OpenCL 1.2 that the back end uses,
 * so building needs no headers; tests/device/opencl_declarations.c compares them with Khronos's. */
#ifndef FV_DEVICE_OPENCL_API_H
#define FV_DEVICE_OPENCL_API_H

#include "device/backend.h"

typedef int32_t ClResult;
/* NOLINTBEGIN(bugprone-reserved-identifier): these are the standard's names */
typedef struct _cl_platform_id *ClPlatform;
typedef struct _cl_device_id *ClDevice;
typedef struct _cl_context *ClContext;
typedef struct _cl_command_queue *ClQueue;
typedef struct _cl_mem *ClBuffer;
typedef struct _cl_program *ClProgram;
typedef struct _cl_kernel *ClKernel;
typedef struct _cl_event *ClEvent;
/* NOLINTEND(bugprone-reserved-identifier) */

/* Each is OCL_NAME here and CL_NAME in the standard. */
#define OPENCL_CONSTANTS(C)                                                                        \
    C(SUCCESS, 0)                                                                                  \
    C(COMPILER_NOT_AVAILABLE, -3)                                                                  \
    C(MEM_OBJECT_ALLOCATION_FAILURE, -4)                                                           \
    C(OUT_OF_RESOURCES, -5)                                                                        \
    C(OUT_OF_HOST_MEMORY, -6)                                                                      \
    C(BUILD_PROGRAM_FAILURE, -11)                                                                  \
    C(INVALID_WORK_GROUP_SIZE, -54)                                                                \
    C(INVALID_BUFFER_SIZE, -61)                                                                    \
    C(PLATFORM_VERSION, 0x0901)                                                                    \
    C(PLATFORM_NAME, 0x0902)                                                                       \
    C(DEVICE_TYPE_CPU, 2)                                                                          \
    C(DEVICE_TYPE_GPU, 4)                                                                          \
    C(DEVICE_TYPE, 0x1000)                                                                         \
    C(DEVICE_VENDOR_ID, 0x1001)                                                                    \
    C(DEVICE_NAME, 0x102b)                                                                         \
    C(DRIVER_VERSION, 0x102d)                                                                      \
    C(DEVICE_VERSION, 0x102f)                                                                      \
    C(DEVICE_EXTENSIONS, 0x1030)                                                                   \
    C(DEVICE_HOST_UNIFIED_MEMORY, 0x1035)                                                          \
    C(DEVICE_COMPUTE_CAPABILITY_MAJOR_NV, 0x4000)                                                  \
    C(DEVICE_COMPUTE_CAPABILITY_MINOR_NV, 0x4001)                                                  \
    C(DEVICE_PCI_BUS_INFO_KHR, 0x410f)                                                             \
    C(CONTEXT_PLATFORM, 0x1084)                                                                    \
    C(MEM_READ_WRITE, 1)                                                                           \
    C(MEM_ALLOC_HOST_PTR, 16)                                                                      \
    C(MAP_READ, 1)                                                                                 \
    C(MAP_WRITE, 2)                                                                                \
    C(PROGRAM_BINARY_SIZES, 0x1165)                                                                \
    C(PROGRAM_BINARIES, 0x1166)                                                                    \
    C(PROGRAM_BUILD_LOG, 0x1183)                                                                   \
    C(KERNEL_PRIVATE_MEM_SIZE, 0x11b4)                                                             \
    C(KERNEL_SPILL_MEM_SIZE_INTEL, 0x4109)

#define OPENCL_ENUMERATOR(name, value) OCL_##name = (value),
enum { OPENCL_CONSTANTS(OPENCL_ENUMERATOR) };

/* The last parameters of a query: the room for its answer, the answer, and the answer's size. */
#define OCL_ANSWER size_t, void *, size_t *
/* The last parameters of a command: the events that it waits for, and its own. */
#define OCL_EVENTS uint32_t, const ClEvent *, ClEvent *
/* Two origins and an extent, then the row and slice strides of each side. */
#define OCL_RECTANGLE const size_t *, const size_t *, const size_t *, size_t, size_t, size_t, size_t

/* clang-format off */
#define OPENCL_FUNCTIONS(F)                                                                        \
    F(ClResult, clGetPlatformIDs, uint32_t, ClPlatform *, uint32_t *)                              \
    F(ClResult, clGetPlatformInfo, ClPlatform, uint32_t, OCL_ANSWER)                               \
    F(ClResult, clGetDeviceIDs, ClPlatform, uint64_t, uint32_t, ClDevice *, uint32_t *)            \
    F(ClResult, clGetDeviceInfo, ClDevice, uint32_t, OCL_ANSWER)                                   \
    F(ClContext, clCreateContext, const intptr_t *, uint32_t, const ClDevice *,                    \
      void (*)(const char *, const void *, size_t, void *), void *, ClResult *)                    \
    F(ClResult, clReleaseContext, ClContext)                                                       \
    F(ClQueue, clCreateCommandQueue, ClContext, ClDevice, uint64_t, ClResult *)                    \
    F(ClResult, clReleaseCommandQueue, ClQueue)                                                    \
    F(ClResult, clFlush, ClQueue)                                                                  \
    F(ClResult, clFinish, ClQueue)                                                                 \
    F(ClBuffer, clCreateBuffer, ClContext, uint64_t, size_t, void *, ClResult *)                   \
    F(ClResult, clReleaseMemObject, ClBuffer)                                                      \
    F(ClProgram, clCreateProgramWithSource, ClContext, uint32_t, const char **, const size_t *,    \
      ClResult *)                                                                                  \
    F(ClProgram, clCreateProgramWithBinary, ClContext, uint32_t, const ClDevice *, const size_t *, \
      const unsigned char **, ClResult *, ClResult *)                                              \
    F(ClResult, clBuildProgram, ClProgram, uint32_t, const ClDevice *, const char *,               \
      void (*)(ClProgram, void *), void *)                                                         \
    F(ClResult, clGetProgramInfo, ClProgram, uint32_t, OCL_ANSWER)                                 \
    F(ClResult, clGetProgramBuildInfo, ClProgram, ClDevice, uint32_t, OCL_ANSWER)                  \
    F(ClResult, clReleaseProgram, ClProgram)                                                       \
    F(ClKernel, clCreateKernel, ClProgram, const char *, ClResult *)                               \
    F(ClResult, clGetKernelWorkGroupInfo, ClKernel, ClDevice, uint32_t, OCL_ANSWER)                \
    F(ClResult, clSetKernelArg, ClKernel, uint32_t, size_t, const void *)                          \
    F(ClResult, clReleaseKernel, ClKernel)                                                         \
    F(ClResult, clWaitForEvents, uint32_t, const ClEvent *)                                        \
    F(ClResult, clRetainEvent, ClEvent)                                                            \
    F(ClResult, clReleaseEvent, ClEvent)                                                           \
    F(void *, clEnqueueMapBuffer, ClQueue, ClBuffer, uint32_t, uint64_t, size_t, size_t,           \
      OCL_EVENTS, ClResult *)                                                                      \
    F(ClResult, clEnqueueUnmapMemObject, ClQueue, ClBuffer, void *, OCL_EVENTS)                    \
    F(ClResult, clEnqueueReadBuffer, ClQueue, ClBuffer, uint32_t, size_t, size_t, void *,          \
      OCL_EVENTS)                                                                                  \
    F(ClResult, clEnqueueWriteBuffer, ClQueue, ClBuffer, uint32_t, size_t, size_t, const void *,   \
      OCL_EVENTS)                                                                                  \
    F(ClResult, clEnqueueReadBufferRect, ClQueue, ClBuffer, uint32_t, OCL_RECTANGLE, void *,       \
      OCL_EVENTS)                                                                                  \
    F(ClResult, clEnqueueWriteBufferRect, ClQueue, ClBuffer, uint32_t, OCL_RECTANGLE,              \
      const void *, OCL_EVENTS)                                                                    \
    F(ClResult, clEnqueueCopyBufferRect, ClQueue, ClBuffer, ClBuffer, OCL_RECTANGLE, OCL_EVENTS)   \
    F(ClResult, clEnqueueFillBuffer, ClQueue, ClBuffer, const void *, size_t, size_t, size_t,      \
      OCL_EVENTS)                                                                                  \
    F(ClResult, clEnqueueNDRangeKernel, ClQueue, ClKernel, uint32_t, const size_t *,               \
      const size_t *, const size_t *, OCL_EVENTS)                                                  \
    F(ClResult, clEnqueueMarkerWithWaitList, ClQueue, OCL_EVENTS)                                  \
    F(ClResult, clEnqueueBarrierWithWaitList, ClQueue, OCL_EVENTS)
/* clang-format on */

typedef struct OpenclApi {
    void *library;
#define OPENCL_MEMBER(Result, name, ...) Result (*(name))(__VA_ARGS__);
    OPENCL_FUNCTIONS(OPENCL_MEMBER)
} OpenclApi;

/* Unloading follows even a failure. */
FoveaStatus fv_opencl_load(OpenclApi *api, FoveaError *error);
void fv_opencl_unload(OpenclApi *api);
/* `action` completes "cannot ...". */
FoveaStatus fv_opencl_check(ClResult result, const char *action, FoveaError *error);

#endif
