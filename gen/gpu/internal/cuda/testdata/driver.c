// A stand-in for libcuda.so.1 with one sm_90 device and a driver for CUDA 11.0. It runs
// nothing. The test adds a function that only calls use_context for each one left out here.
#include <stdint.h>
#include <string.h>

enum { INVALID_CONTEXT = 201, UNSUPPORTED_PTX_VERSION = 222, NOT_FOUND = 500 };

static _Thread_local void *current;
static int the_context;

// Forgetting the context shows up a caller that counts on staying on one thread.
int use_context(void) {
    int status = current == &the_context ? 0 : INVALID_CONTEXT;
    current = 0;
    return status;
}

int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = 11000; return 0; }
int cuGetErrorName(int status, const char **name) { *name = "CUDA_ERROR"; return 0; }
int cuGetErrorString(int status, const char **text) { *text = "it failed"; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strncpy(name, "stand-in", size); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = 1 << 30; return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = &the_context; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { return 0; }
int cuCtxSetCurrent(void *context) { current = context; return 0; }

// NVRTC asks any driver that it finds for this.
int cuGetExportTable(const void **table, const void *id) { return NOT_FOUND; }

int cuDeviceGetAttribute(int *value, int which, int device) {
    *value = which == 75 ? 9 : which == 76 ? 0 : 1024;
    return 0;
}

// An old driver takes machine code from a newer compiler, but not PTX.
int cuModuleLoadData(void **module, const void *image) {
    return memcmp(image, "\177ELF", 4) ? UNSUPPORTED_PTX_VERSION : use_context();
}

// Freeing a small number fails with that status.
int cuMemFree_v2(uint64_t pointer) { return pointer ? (int)pointer : use_context(); }
