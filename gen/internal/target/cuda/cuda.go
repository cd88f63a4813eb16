// Package cuda describes CUDA C++.
package cuda

import (
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
)

// GPU is any of NVIDIA's.
var GPU = device.Kind{Shuffles: true, Progress: true, ManyRegisters: true, Clusters: true, TensorCores: true, EarlyStarts: true}

// Dialect is the language.
var Dialect = &dialect.Dialect{
	Name: "CUDA", Extension: ".cu", Folder: "cuda",
	Devices: []device.Kind{GPU},
	Can:     dialect.Capabilities{Warps: true, BranchAroundBarriers: true, AddressTables: true},
	Holds:   []string{"#ifdef KG_SM", "#if KG_WARPS"},
	Words: dialect.Words{
		Device:     "static __device__ __forceinline__",
		ColdDevice: "static __device__ __noinline__",
		Shared:     "__shared__",
		Table:      "static __device__ const", // constant memory would serve a warp's different indexes one by one
		Align16:    "__align__(16)",
		Barrier:    "__syncthreads()",
		OwnBarrier: "__syncthreads()",
		Thread:     "threadIdx.x", Group: "blockIdx.x", Groups: "gridDim.x",
		ZeroStruct: "{}",
	},
}
