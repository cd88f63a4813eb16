// Package opencl describes OpenCL C 1.2.
package opencl

import (
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
)

// The kinds of device. OpenCL promises no warps, and no progress between work-groups.
var (
	GPU = device.Kind{}
	CPU = device.Kind{CPU: true}
)

// Dialect is the language.
var Dialect = &dialect.Dialect{
	Name: "OpenCL", Extension: ".cl", Folder: "opencl",
	Devices: []device.Kind{GPU, CPU},
	Guarded: []string{"exp", "exp2", "tanh", "floor", "ceil", "round", "trunc", "cos"}, // some drivers' have faults
	Words: dialect.Words{
		Device:     "static inline __attribute__((always_inline))",
		ColdDevice: "static __attribute__((noinline))",
		Global:     "__global ", SharedPointer: "__local ",
		Shared:     "__local",
		Table:      "__constant",
		Align16:    "__attribute__((aligned(16)))",
		Barrier:    "barrier(CLK_LOCAL_MEM_FENCE)",
		OwnBarrier: "KG_BARRIER(CLK_LOCAL_MEM_FENCE)",
		Thread:     "get_local_id(0)", Group: "get_group_id(0)", Groups: "get_num_groups(0)",
		ZeroStruct: "{0}",
	},
}
