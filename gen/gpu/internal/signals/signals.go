// Package signals undoes a driver's changes to signal handlers.
//
// PoCL and LLVM install their own, after which a nil dereference or a division
// by zero in Go kills the process instead of panicking.
package signals

import (
	"sync"
	"unsafe"

	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

const (
	standardSignals = 32
	sigsegv         = 11
	sigIgn          = 1 // SIG_DFL is 0
)

// An action holds a struct sigaction, which starts with the handler on every
// supported platform.
type action struct {
	handler uintptr
	_       [31]uintptr
}

// A Snapshot holds the handlers at one moment. Nil restores nothing.
type Snapshot struct {
	mu        sync.Mutex
	sigaction *dynlib.Func
	saved     map[uintptr]*action
	current   action
}

// Save returns the present handlers, or nil if they are out of reach.
func Save() *Snapshot {
	s := &Snapshot{sigaction: dynlib.Libc("sigaction"), saved: map[uintptr]*action{}}
	if s.sigaction == nil {
		return nil
	}
	for signal := uintptr(1); signal < standardSignals; signal++ {
		if a := new(action); s.swap(signal, nil, a) {
			s.saved[signal] = a
		}
	}
	if s.saved[sigsegv] == nil {
		return nil
	}
	return s
}

// Restore puts back the handlers that foreign code has replaced. What package
// os/signal has done in the meantime stays.
func (s *Snapshot) Restore() {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	goHandler := s.saved[sigsegv].handler
	for signal, saved := range s.saved {
		if !s.swap(signal, nil, &s.current) || s.current.handler == saved.handler {
			continue
		}
		if s.current.handler <= sigIgn || s.current.handler == goHandler {
			*saved = s.current
		} else {
			s.swap(signal, saved, nil)
		}
	}
}

func (s *Snapshot) swap(signal uintptr, next, previous *action) bool {
	return int32(s.sigaction.Call(signal, uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(previous)))) == 0
}
