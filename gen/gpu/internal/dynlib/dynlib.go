// Package dynlib calls C libraries without cgo. It alone imports purego, so its
// build tags decide whether a binary can load drivers.
package dynlib

import (
	"bytes"
	"errors"
	"fmt"
	"unsafe"
)

// A Library stays loaded until the process ends: drivers do not survive unloading.
type Library struct {
	name   string
	handle uintptr
}

// Open loads the first of the named libraries that it can. If there is none,
// the error is about the first.
func Open(names ...string) (Library, error) {
	first := errors.New("not available on this operating system")
	for i, name := range names {
		handle, err := open(name)
		if err == nil {
			return Library{name, handle}, nil
		}
		if i == 0 {
			first = err
		}
	}
	return Library{}, first
}

// A Func is a C function whose parameters and result are integers or pointers.
type Func struct {
	Name    string
	address uintptr
}

// An API lists the functions of a library by name.
type API map[string]*Func

// Func adds a function, which can be called once the API is bound.
func (api API) Func(name string) *Func {
	api[name] = new(Func)
	return api[name]
}

// Bind looks up each function by its name.
func (l Library) Bind(funcs API) error {
	missing := ""
	for name, f := range funcs {
		address, err := lookup(l.handle, name)
		if err != nil && (missing == "" || name < missing) {
			missing = name
		}
		*f = Func{name, address}
	}
	if missing != "" {
		return fmt.Errorf("%s is too old: it lacks %s", l.name, missing)
	}
	return nil
}

// Call calls the function. A Go pointer stays valid if it is converted to
// uintptr in the argument list itself; any function that forwards to Call
// needs the same directive.
//
//go:uintptrescapes
func (f *Func) Call(args ...uintptr) uintptr {
	return call(f.address, args)
}

// Pointer converts an address that C returned.
func Pointer[T any](address uintptr) *T {
	return *(**T)(unsafe.Pointer(&address))
}

// CString returns s with a terminating zero.
func CString(s string) *byte {
	return &append([]byte(s), 0)[0]
}

// GoString copies a C string, which may be null.
func GoString(s *byte) string {
	n := 0
	for s != nil && *(*byte)(unsafe.Add(unsafe.Pointer(s), n)) != 0 {
		n++
	}
	return string(unsafe.Slice(s, n))
}

// Text returns the string that C wrote into a buffer.
func Text(buffer []byte) string {
	text, _, _ := bytes.Cut(buffer, []byte{0})
	return string(bytes.TrimSpace(text))
}
