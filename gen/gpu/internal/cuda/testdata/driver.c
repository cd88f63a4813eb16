// A stand-in for libcuda.so.1 with one sm_90 device. It runs nothing, but keeps NVIDIA's rules for
// contexts, versions and the order of streams. The test adds a function that only calls use_context
// for each one left out here.
#define _GNU_SOURCE
#include <elf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    INVALID_IMAGE = 200, INVALID_CONTEXT = 201, UNSUPPORTED_PTX_VERSION = 222,
    NOT_FOUND = 500, COOPERATIVE_LAUNCH_TOO_LARGE = 720, CAPTURE_IMPLICIT = 906, INVALID_CLUSTER_SIZE = 912,
};

// What tests set and read.
static int launch_needs_context, other_code_captures, races, early_starts, ptx_arch = 90;
static unsigned last_grid;
static uint64_t watched;
static _Thread_local int calls;
void set_launch_needs_context(int yes) { launch_needs_context = yes; }
void set_other_code_captures(int yes) { other_code_captures = yes; }
unsigned take_grid(void) { unsigned n = last_grid; last_grid = 0; return n; }
int take_calls(void) { int n = calls; calls = 0; return n; }
void set_ptx_arch(int arch) { ptx_arch = arch; }
int take_early_starts(void) { int n = early_starts; early_starts = 0; return n; }
int take_races(void) { int n = races; races = 0; return n; }

// Each thread has a stack of contexts.
static _Thread_local void *stack[16];
static _Thread_local int depth;
static int the_context;

void *current_context(void) { return stack[depth]; }
int use_context(void) { calls++; return stack[depth] == &the_context ? 0 : INVALID_CONTEXT; }
int cuCtxPushCurrent_v2(void *context) { calls++; stack[++depth] = context; return 0; }
int cuCtxPopCurrent_v2(void **context) { calls++; return depth ? (depth--, 0) : INVALID_CONTEXT; }
int cuFuncGetAttribute(int *value, int which, void *function) { *value = which == 5 ? ptx_arch : 1024; return use_context(); }
int cuModuleGetGlobal_v2(uint64_t *pointer, size_t *bytes) { *pointer = 1 << 20, *bytes = 4; return use_context(); }
int cuTensorMapEncodeTiled() { return use_context(); }

int cuLaunchKernel(void *function, unsigned grid) {
    __atomic_store_n(&last_grid, grid, __ATOMIC_RELAXED);
    return launch_needs_context ? use_context() : (calls++, 0);
}

typedef struct { int id; union { char pad[64]; unsigned words[3]; void *aligned; } value; } Attribute;
typedef struct { unsigned grid[3], block[3], shared; void *stream; Attribute *attributes; unsigned count; } Config;

// A multiprocessor has room for 2 blocks. The grid reads as its blocks along x, plus 10,000 for each in a cluster, plus a million if it is cooperative.
int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks) { *blocks = 2; return use_context(); }
int cuLaunchKernelEx(const Config *config) {
    unsigned grid = config->grid[0];
    for (Attribute *a = config->attributes; a < config->attributes + config->count; a++) {
        unsigned *words = a->value.words;
        if (a->id == 2 && words[0] && config->grid[0] > 2 * 1024) return COOPERATIVE_LAUNCH_TOO_LARGE;
        if (a->id == 4 && (config->grid[0] % words[0] || !words[1] || !words[2])) return INVALID_CLUSTER_SIZE;
        if (a->id == 6) return early_starts += words[0], cuLaunchKernel(NULL, grid);
        grid += a->id == 2 ? 1000000 * words[0] : 10000 * words[0];
    }
    last_grid = grid;
    return use_context();
}

static int release(void) { return getenv("STAND_IN_RELEASE") ? atoi(getenv("STAND_IN_RELEASE")) : 13000; }

int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int *version) { *version = release(); return 0; }
int cuGetErrorName(int status, const char **name) { *name = "CUDA_ERROR"; return 0; }
int cuGetErrorString(int status, const char **text) { *text = "it failed"; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name, int size, int device) { strncpy(name, "stand-in", size); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes, int device) { *bytes = 1 << 30; return 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { *context = &the_context; return 0; }
int cuDevicePrimaryCtxRelease_v2(int device) { return 0; }

// NVRTC asks any driver that it finds for this.
int cuGetExportTable(const void **table, const void *id) { return NOT_FOUND; }

int cuDeviceGetAttribute(int *value, int which, int device) {
    *value = which == 75 ? 9 : which == 76 ? 0 : which == 5 ? 1 << 20 : 1024;
    return 0;
}

// A driver takes machine code up to its own major version, and PTX up to its own release.
int cuModuleLoadData(void **module, const char *image) {
    int cubin = !memcmp(image, ELFMAG, SELFMAG), major = 0, minor = 0;
    const char *note = memmem(image, cubin ? ((Elf64_Ehdr *)image)->e_shoff : strlen(image), "release ", 8);
    if (note) sscanf(note, "release %d.%d", &major, &minor);
    if (cubin && major > release() / 1000) return INVALID_IMAGE;
    if (!cubin && 1000 * major + 10 * minor > release()) return UNSUPPORTED_PTX_VERSION;
    return use_context();
}

// Addresses from RESERVED are a range of four pages, of which the third is not mapped.
enum { RESERVED = 1 << 24, PAGE = 1 << 21 };
static _Atomic uint64_t allocations;

static int is_mapped(uint64_t pointer) { return (pointer - RESERVED) / PAGE != 2; }

int cuPointerGetAttribute(void *value, int which, uint64_t pointer) {
    if (which == 11) *(uint64_t *)value = RESERVED;
    if (which == 12) *(uint64_t *)value = 4 * PAGE;
    if (which == 13) *(char *)value = is_mapped(pointer);
    return 0;
}

int cuMemGetAddressRange_v2(uint64_t *start, size_t *size, uint64_t pointer) {
    *start = pointer / PAGE * PAGE, *size = PAGE;
    return is_mapped(pointer) ? use_context() : NOT_FOUND;
}

int cuMemAlloc_v2(uint64_t *pointer, size_t bytes) { *pointer = ++allocations << 32; return use_context(); }
int cuMemHostAlloc(void **pointer, size_t bytes, unsigned flags) { *pointer = calloc(bytes, 1); return use_context(); }

// Freeing a small number fails with that status.
int cuMemFree_v2(uint64_t pointer) { return pointer && pointer < 1000 ? (int)pointer : use_context(); }

// Streams, events and the host each know how many accesses to the watched address they come after.
// An access that does not come after all earlier ones is a race.
typedef struct { int after, capturing; } Point;
static Point default_streams, host;
static int accesses;

static Point *point(Point *stream) { return (uintptr_t)stream <= 2 ? &default_streams : stream; }
static void follow(Point *later, Point *earlier) { if (later->after < earlier->after) later->after = earlier->after; }

static int touch(uint64_t pointer, Point *stream) {
    if (watched && pointer == watched && !point(stream)->capturing) {
        follow(point(stream), &host);
        races += point(stream)->after < accesses;
        point(stream)->after = ++accesses;
    }
    return use_context();
}

void watch(uint64_t pointer) { watched = pointer, host.after = accesses; }
void watch_next_allocation(void) { watch((allocations + 1) << 32); }
void write_on_stream(Point *stream) { touch(watched, stream); }

int cuStreamCreate(Point **stream, unsigned flags) { *stream = calloc(1, sizeof(Point)); return use_context(); }
int cuEventCreate(Point **event, unsigned flags) { return cuStreamCreate(event, flags); }
int cuEventRecord(Point *event, Point *stream) { event->after = point(stream)->after; return use_context(); }
int cuStreamWaitEvent(Point *stream, Point *event, unsigned flags) { follow(point(stream), event); return use_context(); }
int cuEventSynchronize(Point *event) { follow(&host, event); return use_context(); }
int cuStreamSynchronize(Point *stream) { return cuEventSynchronize(point(stream)); }
int cuMemsetD32Async(uint64_t to, unsigned value, size_t count, Point *stream) { return touch(to, stream); }
int cuMemcpyHtoDAsync_v2(uint64_t to, void *from, size_t bytes, Point *stream) { return touch(to, stream); }
int cuMemcpyDtoHAsync_v2(void *to, uint64_t from, size_t bytes, Point *stream) { return touch(from, stream); }
int cuStreamBeginCapture_v2(Point *stream, int mode) { stream->capturing = 1; return use_context(); }
int cuStreamEndCapture(Point *stream, void **graph) { stream->capturing = 0; return use_context(); }
int cuStreamIsCapturing(Point *stream, int *state) { return other_code_captures ? CAPTURE_IMPLICIT : use_context(); }
int cuGraphLaunch(void *graph, Point *stream) { return touch(watched, stream); }
