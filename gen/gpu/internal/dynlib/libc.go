package dynlib

import (
	"runtime"
	"sync"
)

// FlushStdio writes out what drivers have printed through C's buffers, which a
// Go program does not flush when it exits.
func FlushStdio() {
	if flush := findFlush(); flush != nil {
		flush.Call(0)
	}
}

var findFlush = sync.OnceValue(func() *Func { return Libc("fflush") })

// Libc returns a function of the C library, or nil if it is out of reach.
func Libc(name string) *Func {
	library, err := Open(map[string][]string{
		"linux":   {"libc.so.6", "libc.so"},
		"darwin":  {"/usr/lib/libSystem.B.dylib"},
		"windows": {"ucrtbase.dll"},
	}[runtime.GOOS]...)
	f := new(Func)
	if err != nil || library.Bind(API{name: f}) != nil {
		return nil
	}
	return f
}
