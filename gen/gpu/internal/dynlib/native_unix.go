//go:build !kerngen_goonly && (linux || darwin) && !android && !ios && (amd64 || arm64)

package dynlib

import "github.com/ebitengine/purego"

// Unavailable says why this binary can load no library, or is nil.
var Unavailable error

func open(name string) (uintptr, error) {
	return purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

func lookup(library uintptr, name string) (uintptr, error) {
	return purego.Dlsym(library, name)
}

func call(address uintptr, args []uintptr) uintptr {
	result, _, _ := purego.SyscallN(address, args...)
	return result
}
