//go:build !kerngen_goonly && (amd64 || arm64)

package dynlib

import (
	"fmt"
	"syscall"
)

// Unavailable says why this binary can load no library, or is nil.
var Unavailable error

func open(name string) (uintptr, error) {
	handle, err := syscall.LoadLibrary(name)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return uintptr(handle), nil
}

func lookup(library uintptr, name string) (uintptr, error) {
	return syscall.GetProcAddress(syscall.Handle(library), name)
}

func call(address uintptr, args []uintptr) uintptr {
	result, _, _ := syscall.SyscallN(address, args...)
	return result
}
