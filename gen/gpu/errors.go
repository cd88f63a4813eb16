package gpu

import (
	"errors"
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// The classes of error, for [errors.Is].
var (
	// ErrArgument is a wrong length or size, an overlap, or something that is
	// nil, freed, closed or from another device. Nothing has been enqueued.
	ErrArgument = driver.ErrArgument

	// ErrFault says that a kernel did what would panic in Go. It comes from
	// reading that launch's outputs or what was computed from them, until they
	// are overwritten, and once from its queue's Sync. The device stays usable.
	ErrFault = driver.ErrFault

	// ErrOutOfMemory says that the device's memory or the scratch limit does not
	// suffice. The device stays usable.
	ErrOutOfMemory = driver.ErrOutOfMemory

	// ErrUnsupported says that the device cannot run this kernel at this size.
	ErrUnsupported = driver.ErrUnsupported

	// ErrNoDevice says that the device asked for is missing or unusable.
	ErrNoDevice = driver.ErrNoDevice

	// ErrDeviceLost says that a bad address, a failed assert or the like has ended
	// the CUDA context. Only a new process can use that GPU.
	ErrDeviceLost = driver.ErrDeviceLost
)

// A FaultError is an [ErrFault] that says where a kernel did what would panic in Go.
type FaultError struct {
	Kernel string
	File   string // the name of the spec, or of a Go file
	Line   int
	Column int    // only in a Go file
	Cause  string // such as "index out of range", or "panic: " and its text

	// Item is what index() gives for one item that faults, and the other fields are that item's too. It is -1
	// where the code runs for no single item, as does a function that combines values or an operand of dot.
	Item int
	Page int // what page() gives, or -1 without batches

	// Index and Length are those of an index out of range. If Unsigned, the index is uint64(Index).
	Index, Length int
	Unsigned      bool
}

// Error returns the kernel, the place, the cause and the item.
func (e *FaultError) Error() string {
	place, cause := fmt.Sprint(e.File, ":", e.Line), e.Cause
	if e.Column > 0 {
		place += fmt.Sprint(":", e.Column)
	}
	if e.Cause == "index out of range" {
		var index any = e.Index
		if e.Unsigned {
			index = uint64(e.Index)
		}
		cause += fmt.Sprintf(" [%d] with length %d", index, e.Length)
	}
	if e.Item >= 0 {
		if cause += fmt.Sprint(", at item ", e.Item); e.Page >= 0 {
			cause += fmt.Sprint(" of page ", e.Page)
		}
	}
	return fmt.Sprintf("%s (%s): %s", e.Kernel, place, cause)
}

// Unwrap returns [ErrFault].
func (e *FaultError) Unwrap() error { return ErrFault }

// A BuildError is a device compiler's refusal of a kernel, or a hand-written
// kernel's disagreement with its spec.
type BuildError struct {
	Spec    string // the name of the spec, or of the hand-written source that has the error
	Line    int    // the line in it that the first error comes from
	Kernel  string
	Message string // the compiler's first error
	Log     string // all of the compiler's output
}

// Error returns one line, which starts with the place in the spec.
func (e *BuildError) Error() string {
	return fmt.Sprintf("%s:%d: %s does not compile: %s", e.Spec, e.Line, e.Kernel, e.Message)
}

// during names the call that an error comes from. A fault names its own origin.
func during(call string, err error) error {
	if err == nil || errors.Is(err, ErrFault) {
		return err
	}
	return fmt.Errorf("gpu.%s: %w", call, err)
}
