//go:build kerngen_goonly || !(linux || darwin || windows) || android || ios || !(amd64 || arm64)

package dynlib

import "errors"

// Unavailable says why this binary can load no library, or is nil.
var Unavailable = errors.New("this binary has only the Go device (tag kerngen_goonly, or a platform without drivers)")

func open(string) (uintptr, error)            { return 0, Unavailable }
func lookup(uintptr, string) (uintptr, error) { return 0, Unavailable }
func call(uintptr, []uintptr) uintptr         { panic(Unavailable) }
