// A library round the real OpenCL that has the quirks of other makers' drivers, as the variable
// QUIRKS lists them. The loader finds every other function in the real library, which this links.
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    PLATFORM_NAME = 0x0902, DEVICE_EXTENSIONS = 0x1030, CAPABILITY_MAJOR_NV = 0x4000, CAPABILITY_MINOR_NV = 0x4001,
    KERNEL_WORK_GROUP_SIZE = 0x11b0, INVALID_WORK_GROUP_SIZE = -54, KERNEL_LIMIT = 96,
};

#define REAL(name) ((int (*)())dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

static int is(const char *maker) { return strstr(getenv("QUIRKS"), maker) != 0; }

static int answer(const void *data, size_t bytes, void *value, size_t *size) {
    if (value) memcpy(value, data, bytes);
    if (size) *size = bytes;
    return 0;
}

#define ANSWER(text) answer(text, sizeof text, value, size)

int clGetPlatformInfo(void *platform, unsigned name, size_t room, void *value, size_t *size) {
    if (is("apple") && name == PLATFORM_NAME) return ANSWER("Apple");
    return REAL(clGetPlatformInfo)(platform, name, room, value, size);
}

int clGetDeviceInfo(void *device, unsigned name, size_t room, void *value, size_t *size) {
    if (is("apple") && name == DEVICE_EXTENSIONS) return ANSWER("cl_khr_global_int32_base_atomics");
    if (is("nvidia") && name == DEVICE_EXTENSIONS) return ANSWER("cl_nv_device_attribute_query");
    if (name == CAPABILITY_MAJOR_NV || name == CAPABILITY_MINOR_NV) return answer(&(int){0}, 4, value, size);
    return REAL(clGetDeviceInfo)(device, name, room, value, size);
}

int clGetEventProfilingInfo(void *event, unsigned name, size_t room, uint64_t *value, size_t *size) {
    int status = REAL(clGetEventProfilingInfo)(event, name, room, value, size);
    if (is("apple")) *value = *value / 125 * 3;
    return status;
}

// Every kernel reports a low limit, and only NVIDIA's run past it.
int clGetKernelWorkGroupInfo(void *kernel, void *device, unsigned name, size_t room, void *value, size_t *size) {
    if (name == KERNEL_WORK_GROUP_SIZE) return answer(&(size_t){KERNEL_LIMIT}, sizeof(size_t), value, size);
    return REAL(clGetKernelWorkGroupInfo)(kernel, device, name, room, value, size);
}

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned axes, size_t *offset, size_t *global, size_t *local,
                           unsigned count, void *events, void *event) {
    if (!is("nvidia") && local[0] > KERNEL_LIMIT) return INVALID_WORK_GROUP_SIZE;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, axes, offset, global, local, count, events, event);
}
