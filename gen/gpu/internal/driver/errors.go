package driver

import (
	"errors"
	"fmt"
)

// The classes of error, which package gpu documents.
var (
	ErrArgument    = errors.New("gpu: bad argument")
	ErrFault       = errors.New("gpu: kernel fault")
	ErrOutOfMemory = errors.New("gpu: out of memory")
	ErrUnsupported = errors.New("gpu: unsupported")
	ErrNoDevice    = errors.New("gpu: no device")
	ErrDeviceLost  = errors.New("gpu: device lost")
)

// ErrMisconfigured marks a device that is installed and that one setting would fix, which
// Open reports instead of going on to the far slower Go device.
var ErrMisconfigured = errors.New("gpu: device misconfigured")

// Errorf returns an error that matches class but does not repeat its text.
func Errorf(class error, format string, args ...any) error {
	return &classified{class, fmt.Errorf(format, args...)}
}

type classified struct{ class, detail error }

func (e *classified) Error() string   { return e.detail.Error() }
func (e *classified) Unwrap() []error { return []error{e.class, e.detail} }

// A CompileError is a compiler's refusal of a source.
type CompileError struct{ Log string }

func (e *CompileError) Error() string { return e.Log }
