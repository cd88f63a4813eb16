// Package signals undoes a driver's changes to signal handlers.
//
// PoCL and LLVM install their own, after which a nil dereference or a division
// by zero in Go kills the process instead of panicking. NVRTC installs its
// own for a while, and puts Go's back without their flags, after which an
// interrupt crashes the process.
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

// An action holds a struct sigaction, which starts with the handler and the
// blocked signals on every supported platform.
type action struct {
	handler, mask uintptr
	_             [30]uintptr
}

// A Snapshot holds the handlers at one moment. Nil restores nothing.
type Snapshot struct {
	mu        sync.Mutex
	sigaction *dynlib.Func
	saved     map[uintptr]*action
	goAction  action // Go installs the same one for every signal
	current   action
}

// Original returns the handlers as of its first call, or nil if they are out
// of reach. A later snapshot could catch those of another driver at work.
var Original = sync.OnceValue(snapshot)

func snapshot() *Snapshot {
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
	s.goAction = *s.saved[sigsegv]
	return s
}

// Restore puts back the handlers that foreign code has replaced, and mends the
// others. What package os/signal has done in the meantime stays.
func (s *Snapshot) Restore() { s.repair(true) }

// Mend reinstalls Go's handler wherever foreign code put it back with signal(),
// which drops its flags and its mask.
func (s *Snapshot) Mend() { s.repair(false) }

func (s *Snapshot) repair(evictForeign bool) {
	if s == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for signal, saved := range s.saved {
		if !s.swap(signal, nil, &s.current) {
			continue
		}
		switch {
		case s.current.handler == s.goAction.handler:
			if *saved = s.goAction; s.current.mask != saved.mask {
				s.swap(signal, saved, nil)
			}
		case s.current.handler <= sigIgn:
			*saved = s.current
		case evictForeign && s.current.handler != saved.handler:
			s.swap(signal, saved, nil)
		}
	}
}

func (s *Snapshot) swap(signal uintptr, next, previous *action) bool {
	return int32(s.sigaction.Call(signal, uintptr(unsafe.Pointer(next)), uintptr(unsafe.Pointer(previous)))) == 0
}
