#pragma once
// NVRTC itself declares printf, malloc, free, memcpy, memset, size_t and the vector types.
#ifndef NULL
#define NULL 0
#endif
#ifndef offsetof
#define offsetof(type, member) ((size_t)&((type *)0)->member)
#endif
#ifndef CUDART_VERSION
#define CUDART_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#endif
#ifndef CUDA_VERSION
#define CUDA_VERSION CUDART_VERSION
#endif
typedef unsigned char u_char;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
namespace std {
using ::size_t; using ::ptrdiff_t; using ::printf; using ::malloc; using ::free; using ::memcpy; using ::memset; using ::abs;
typedef decltype(nullptr) nullptr_t;
}
