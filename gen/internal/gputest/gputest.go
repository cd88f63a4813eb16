// Package gputest runs a test on every device, and makes and checks its buffers.
//
// KERNGEN_TEST_DEVICES, a list such as "cuda,opencl:0,go", restricts the devices
// and makes a missing one a failure. Without it, a missing OpenCL device is a
// failure if CI is set.
package gputest

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

const asGPUVariable = "KERNGEN_OPENCL_AS_GPU"

// Each runs test as a subtest on each usable device, and once more on an OpenCL
// CPU with kernels shaped for a GPU, unless KERNGEN_OPENCL_AS_GPU is 0.
//
// The devices are shared by the whole process: a test must not close them, and
// must undo any setting. A fault that it leaves for Sync is discarded.
func Each(t *testing.T, test func(t *testing.T, dev *gpu.Device)) {
	t.Helper()
	each(t, func(t *testing.T, target target) { test(t, target.dev) })
}

// Parallel is like Each, but runs beside other tests. These share the device's
// queue, so a test of what Sync returns needs a stream of its own.
func Parallel(t *testing.T, test func(t *testing.T, dev *gpu.Device)) {
	t.Helper()
	t.Parallel()
	each(t, func(t *testing.T, target target) {
		t.Parallel()
		test(t, target.dev)
	})
}

// Private is like Parallel, but opens each device anew, so the test may change
// its settings.
func Private(t *testing.T, test func(t *testing.T, dev *gpu.Device)) {
	t.Helper()
	t.Parallel()
	each(t, func(t *testing.T, target target) {
		t.Parallel()
		dev, err := open(target.dev.Info().ID, target.asGPU)
		Must(t, err)
		t.Cleanup(func() { Must(t, dev.Close()) })
		test(t, dev)
	})
}

// BothFloats runs the two instances of a generic test, beside other tests.
func BothFloats(t *testing.T, narrow, wide func(*testing.T)) {
	t.Parallel()
	t.Run("float32", narrow)
	t.Run("float64", wide)
}

// Stream returns a new stream, which is closed when the test ends.
func Stream(t *testing.T, dev *gpu.Device) *gpu.Stream {
	t.Helper()
	stream, err := dev.NewStream()
	Must(t, err)
	t.Cleanup(func() { Must(t, stream.Close()) })
	return stream
}

// IsGPU reports whether dev is a real GPU, on which a test can afford more.
func IsGPU(dev *gpu.Device) bool { return dev.Info().Kind == "GPU" }

// NeedGPU skips the test unless dev is a real GPU with this many bytes of memory.
func NeedGPU(t *testing.T, dev *gpu.Device, bytes int64) {
	t.Helper()
	if !IsGPU(dev) || dev.Info().Memory < bytes {
		t.Skipf("needs a GPU with %d MiB", bytes>>20)
	}
}

// Need skips a test that lacks a driver or a compiler, or fails it in CI.
func Need(t *testing.T, missing error) {
	t.Helper()
	if missing != nil && os.Getenv("CI") == "" {
		t.Skip(missing)
	}
	Must(t, missing)
}

// Must ends the test if err is not nil.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Fails checks that err is a kind of want, and that its message has each part.
func Fails(t testing.TB, err, want error, parts ...string) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
		return
	}
	for _, part := range parts {
		if !strings.Contains(err.Error(), part) {
			t.Errorf("%q does not mention %q", err, part)
		}
	}
}

type target struct {
	name  string
	dev   *gpu.Device
	asGPU bool
}

func each(t *testing.T, test func(*testing.T, target)) {
	t.Helper()
	targets, err := shared()
	Must(t, err)
	for _, target := range targets {
		t.Run(target.name, func(t *testing.T) {
			t.Cleanup(func() {
				if err := target.dev.Sync(); err != nil && !errors.Is(err, gpu.ErrFault) {
					t.Errorf("after the test: %v", err)
				}
			})
			test(t, target)
		})
	}
}

var shared = sync.OnceValues(func() (targets []target, err error) {
	for _, name := range names() {
		dev, err := open(name, false)
		if err != nil {
			return nil, err
		}
		info := dev.Info()
		targets = append(targets, target{info.ID, dev, false})
		if strings.HasPrefix(info.ID, "opencl") && info.Kind == "CPU" && os.Getenv(asGPUVariable) != "0" {
			if dev, err = open(info.ID, true); err != nil {
				return nil, err
			}
			targets = append(targets, target{info.ID + "-as-gpu", dev, true})
		}
	}
	return targets, nil
})

func names() (names []string) {
	if list := os.Getenv("KERNGEN_TEST_DEVICES"); list != "" {
		return strings.Fields(strings.ReplaceAll(list, ",", " "))
	}
	hasOpenCL := false
	for _, info := range gpu.Devices() {
		if info.Err == nil {
			names = append(names, info.ID)
			hasOpenCL = hasOpenCL || strings.HasPrefix(info.ID, "opencl")
		}
	}
	if !hasOpenCL && os.Getenv("CI") != "" {
		names = append(names, "opencl") // opening it says what is wrong
	}
	return names
}

// opening guards the environment variable, which Open reads.
var opening sync.Mutex

func open(id string, asGPU bool) (*gpu.Device, error) {
	opening.Lock()
	defer opening.Unlock()
	if !asGPU {
		return gpu.Open(id)
	}
	previous := os.Getenv(asGPUVariable)
	if err := os.Setenv(asGPUVariable, "1"); err != nil {
		return nil, err
	}
	dev, err := gpu.Open(id)
	return dev, cmp.Or(err, os.Setenv(asGPUVariable, previous))
}
