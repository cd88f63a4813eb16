package nvrtc

import (
	"os"
	"os/signal"
	"runtime"
	"syscall"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A signal to this thread arrives on a goroutine's stack, which is fatal unless the handler switches stacks.
func TestSignalsReachTheProgramAfterACompile(t *testing.T) {
	if _, err := find(t).Compile(driver.Program{Text: "__global__ void run() {}"}, Target{Arch: 80}); err != nil {
		t.Fatal(err)
	}
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	received := make(chan os.Signal, 1)
	defer signal.Stop(received)
	for _, sent := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGXFSZ} {
		signal.Notify(received, sent)
		if err := syscall.Tgkill(os.Getpid(), syscall.Gettid(), sent); err != nil {
			t.Fatal(err)
		}
		if got := <-received; got != sent {
			t.Errorf("got %v, want %v", got, sent)
		}
	}
}
