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

var findFlush = sync.OnceValue(func() *Func {
	library, err := Open(map[string][]string{
		"linux":   {"libc.so.6", "libc.so"},
		"darwin":  {"/usr/lib/libSystem.B.dylib"},
		"windows": {"ucrtbase.dll"},
	}[runtime.GOOS]...)
	flush := new(Func)
	if err != nil || library.Bind(map[string]*Func{"fflush": flush}) != nil {
		return nil // then no driver can have used that library either
	}
	return flush
})
