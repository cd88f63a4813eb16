// Package device names what a plan can ask of a device. A launch supplies the
// values, and package launch says what each means.
package device

import "github.com/kerngen/kerngen/gen/gpu/launch/formula"

// The capabilities, each 1 or 0.
var (
	CPU           = formula.Name("$cpu")
	GPU           = CPU.Not()
	Shuffles      = formula.Name("$shuffles")
	Progress      = formula.Name("$progress")
	ManyRegisters = formula.Name("$manyRegisters")
	Pairs         = formula.Name("$pairedMin")
)

// The instructions of tensor cores. A device that has the second has the first.
var (
	tensorCores = formula.Name("$tensorCores")
	MMA         = tensorCores.Ge(1)
	WGMMA       = tensorCores.Ge(2)
)

// Aligned is the condition under which the buffer in a slot starts at a multiple of 16 bytes.
func Aligned(slot int) *formula.Formula {
	return formula.Name("$aligned").Div(int64(1) << min(slot, 62)).IsOdd()
}

// The limits, and which of a kernel's tuned models the device is.
var (
	Units        = formula.Name("$units")
	MaxBlock     = formula.Name("$maxBlock")
	MaxShared    = formula.Name("$maxShared")
	MaxDynamic   = formula.Name("$maxDynamic")
	MaxCluster   = formula.Name("$maxCluster")
	ScratchLimit = formula.Name("$scratchLimit")
	Model        = formula.Name("$device")
)

const (
	// Warp is the threads that shuffle and vote together, where a device has Shuffles.
	Warp = 32
	// LeastShared is the bytes of shared memory that every device gives a block.
	LeastShared = 32 << 10
	// LeastDynamic is what every GPU with MMA gives a block that asks for more.
	LeastDynamic = 99 << 10
	// ThreadsPerUnit is the most that a multiprocessor holds at once.
	ThreadsPerUnit = 2048
)

// A Kind is what is known of a device before it is opened.
type Kind struct{ CPU, Shuffles, Progress, ManyRegisters, Clusters, TensorCores, EarlyStarts bool }

// Facts are the names whose values a kind settles.
func (kind Kind) Facts() map[string]int64 {
	truth := map[bool]int64{true: 1}
	facts := map[string]int64{
		CPU.String():           truth[kind.CPU],
		Shuffles.String():      truth[kind.Shuffles],
		Progress.String():      truth[kind.Progress],
		ManyRegisters.String(): truth[kind.ManyRegisters],
	}
	if !kind.Clusters { // a kind that may have them leaves the number to the device
		facts[MaxCluster.String()] = 0
	}
	if !kind.TensorCores {
		facts[tensorCores.String()] = 0
	}
	return facts
}
