package safety

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"syscall"
	"testing"
	"time"
)

const childVariable = "KERNGEN_TEST_FILE_LIMIT"

// TestMain is also the child, which generates its current folder.
func TestMain(m *testing.M) {
	limit, err := strconv.ParseUint(os.Getenv(childVariable), 10, 64)
	if err != nil {
		os.Exit(m.Run())
	}
	signal.Ignore(syscall.SIGXFSZ)
	// The bound on memory keeps a missing limit from taking the machine with it.
	for resource, bytes := range map[int]uint64{syscall.RLIMIT_FSIZE: limit, syscall.RLIMIT_DATA: 3 << 30} {
		if err := syscall.Setrlimit(resource, &syscall.Rlimit{Cur: bytes, Max: bytes}); err != nil {
			panic(err)
		}
	}
	if err := generate("."); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

// child generates dir in a process of its own, whose writes fail past so many bytes of a file.
func child(t *testing.T, dir string, fileLimit int) *exec.Cmd {
	self, err := os.Executable()
	must(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	t.Cleanup(cancel)
	command := exec.CommandContext(ctx, self)
	command.Dir, command.Env = dir, append(os.Environ(), fmt.Sprint(childVariable, "=", fileLimit), "GOMAXPROCS=2")
	return command
}
