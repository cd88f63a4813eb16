// Package dialect holds the words in which CUDA and OpenCL differ, so that one
// template can serve both.
package dialect

// A Dialect is one device language.
type Dialect struct {
	Name, Extension string
	CUDA            bool
	Device          string // starts a function that kernels call
	ColdDevice      string // the same, for one that is not to be inlined
	// These qualifiers end in a space unless they are empty.
	Global, SharedPointer string
	Shared                string // starts the declaration of a group's memory
	Align16               string
	Barrier               string // also orders accesses to the group's memory
	Thread, Group, Groups string // this thread in its group, this group, and how many groups there are
	Restrict              string
	FloatSuffix           string // of the float32 math functions
	ZeroStruct            string
}

// The dialects.
var (
	CUDA = &Dialect{
		Name: "CUDA", Extension: ".cu", CUDA: true,
		Device:     "static __device__ __forceinline__",
		ColdDevice: "static __device__ __noinline__",
		Shared:     "__shared__",
		Align16:    "__align__(16)",
		Barrier:    "__syncthreads()",
		Thread:     "threadIdx.x", Group: "blockIdx.x", Groups: "gridDim.x",
		Restrict: "__restrict__", FloatSuffix: "f", ZeroStruct: "{}",
	}
	OpenCL = &Dialect{
		Name: "OpenCL", Extension: ".cl",
		Device:     "static inline __attribute__((always_inline))",
		ColdDevice: "static __attribute__((noinline))",
		Global:     "__global ", SharedPointer: "__local ",
		Shared:  "__local",
		Align16: "__attribute__((aligned(16)))",
		Barrier: "barrier(CLK_LOCAL_MEM_FENCE)",
		Thread:  "get_local_id(0)", Group: "get_group_id(0)", Groups: "get_num_groups(0)",
		Restrict: "restrict", ZeroStruct: "{0}",
	}
)
