// A stand-in for NVRTC MAJOR.MINOR, which knows ARCHS. It fails every program for want of a header.
#include <string.h>

static const int archs[] = {ARCHS};
static const char text[] = "k.cu(1): catastrophic error: cannot open source file \"cuda_fp16.h\"\n";

int nvrtcVersion(int *major, int *minor) { *major = MAJOR, *minor = MINOR; return 0; }
int nvrtcGetNumSupportedArchs(int *count) { *count = sizeof archs / sizeof *archs; return 0; }
int nvrtcGetSupportedArchs(int *list) { memcpy(list, archs, sizeof archs); return 0; }
int nvrtcCompileProgram() { return 6; }
int nvrtcGetProgramLogSize(void *program, size_t *size) { *size = sizeof text; return 0; }
int nvrtcGetProgramLog(void *program, char *log) { strcpy(log, text); return 0; }

#define NOTHING(name) int nvrtc##name() { return 0; }
NOTHING(GetErrorString) NOTHING(CreateProgram) NOTHING(DestroyProgram) NOTHING(AddNameExpression) NOTHING(GetLoweredName)
NOTHING(GetCUBINSize) NOTHING(GetCUBIN) NOTHING(GetPTXSize) NOTHING(GetPTX)
