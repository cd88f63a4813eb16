package signals

import (
	"os/signal"
	"runtime"
	"syscall"
	"testing"
)

var nowhere *int

func save(t *testing.T) *Snapshot {
	s := Save()
	if s == nil {
		t.Skip("handlers are out of reach")
	}
	return s
}

// Whether a real driver's handler is fatal depends on its version and its
// cache, so this test installs one that always is.
func TestRestoreReplacesAForeignHandler(t *testing.T) {
	s := save(t)
	if !s.swap(sigsegv, &action{handler: 0xbad}, nil) {
		t.Fatal("cannot install a handler")
	}
	s.Restore()
	defer func() {
		if _, ok := recover().(runtime.Error); !ok {
			t.Error("no run-time panic")
		}
	}()
	*nowhere = 1
}

func TestRestoreKeepsWhatTheProgramChose(t *testing.T) {
	s := save(t)
	signal.Ignore(syscall.SIGHUP)
	defer signal.Reset(syscall.SIGHUP)
	s.Restore()
	var now action
	if !s.swap(uintptr(syscall.SIGHUP), nil, &now) || now.handler != sigIgn {
		t.Errorf("the handler is %#x, want the signal still ignored", now.handler)
	}
}
