package nvrtc

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// Only a process's first compile would touch the handlers, so the test runs in a child.
func TestSignalsReachTheProgramDuringCompiles(t *testing.T) {
	const isChild = "KERNGEN_TEST_SIGNALS"
	c := find(t)
	if os.Getenv(isChild) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), isChild+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		return
	}
	sent, received, compiled := []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ}, make(chan os.Signal, 1), make(chan error, 2)
	signal.Notify(received, sent[0], sent[1], sent[2])
	for range cap(compiled) {
		go func() {
			_, err := c.Compile(driver.Program{Text: "__global__ void run() {}"}, Target{Arch: 80, Report: true})
			compiled <- err
		}()
	}
	// A signal to this thread arrives on a goroutine's stack, which is fatal unless the handler switches stacks.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for last := false; !last; {
		last = len(compiled) == cap(compiled)
		for _, each := range sent {
			if err := syscall.Tgkill(os.Getpid(), syscall.Gettid(), each); err != nil {
				t.Fatal(err)
			}
			select {
			case got := <-received:
				if got != each {
					t.Fatalf("got %v, want %v", got, each)
				}
			case <-time.After(20 * time.Second):
				t.Fatalf("%v was lost", each)
			}
		}
	}
	for range cap(compiled) {
		if err := <-compiled; err != nil {
			t.Error(err)
		}
	}
}
