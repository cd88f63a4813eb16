package cuda

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

// loadStandIn makes testdata/driver.c this process's libcuda.so.1, since the
// loader prefers a library of that name which it already has.
var loadStandIn = sync.OnceValue(func() error {
	dir, err := os.MkdirTemp("", "driver")
	if err != nil {
		return err
	}
	rest := "int use_context(void);\n"
	for name := range symbols {
		rest += fmt.Sprintf("__attribute__((weak)) int %s() { return use_context(); }\n", name)
	}
	library := filepath.Join(dir, "libcuda.so.1")
	cc := exec.Command("cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", library, "testdata/driver.c", "-xc", "-")
	cc.Stdin = strings.NewReader(rest)
	out, err := cc.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("cc: %w\n%s", err, out)
	} else {
		_, err = dynlib.Open(library)
	}
	return errors.Join(err, os.RemoveAll(dir))
})

func need(t *testing.T, missing error) {
	t.Helper()
	if missing != nil && os.Getenv("CI") != "" && dynlib.Unavailable == nil {
		t.Fatal(missing)
	} else if missing != nil {
		t.Skip(missing)
	}
}

// standIn returns a copy of the stand-in's hardware, which a test may change.
func standIn(t *testing.T) *hardware {
	need(t, loadStandIn())
	found, err := findHardware()
	if err != nil {
		t.Fatal(err)
	}
	h := *found[0]
	return &h
}

func opened(t *testing.T, h *hardware) driver.Device {
	d, err := h.open()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := d.Close(); err != nil {
			t.Error(err)
		}
	})
	return d
}

func TestCompilerNewerThanDriver(t *testing.T) {
	h := standIn(t)
	need(t, h.noCompiler)
	source := driver.Program{Text: `extern "C" __global__ void run() {}`}
	if _, err := opened(t, h).Compile(source); err != nil {
		t.Errorf("a cubin should load: %v", err)
	}
	h.target.PTX = true // as for a device that the compiler does not know
	want := fmt.Sprint("a driver for CUDA 11.0 cannot load code from ", h.compiler)
	if _, err := opened(t, h).Compile(source); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestNoCompilerAndNoPTX(t *testing.T) {
	h := standIn(t)
	h.noCompiler = errors.New("no NVRTC")
	if err := h.unusable(); err == nil || !strings.Contains(err.Error(), "embeds no PTX") || !errors.Is(err, h.noCompiler) {
		t.Errorf("got %v, want both causes", err)
	}
}

func TestStatusesHaveKinds(t *testing.T) {
	d := opened(t, standIn(t))
	for status, want := range map[uintptr]error{
		1: nil, 701: nil, 2: driver.ErrOutOfMemory,
		700: driver.ErrDeviceLost, 719: driver.ErrDeviceLost, 810: driver.ErrDeviceLost, 911: driver.ErrDeviceLost,
	} {
		err := d.Free(driver.Memory{Handle: status})
		if err == nil || !strings.Contains(err.Error(), fmt.Sprintf("cuMemFree_v2: CUDA_ERROR (%d): it failed", status)) {
			t.Errorf("status %d gave %v", status, err)
		}
		for _, kind := range []error{driver.ErrOutOfMemory, driver.ErrDeviceLost} {
			if errors.Is(err, kind) != errors.Is(want, kind) {
				t.Errorf("status %d gave %v, want the kind %v", status, err, want)
			}
		}
	}
}

func TestContextFollowsGoroutines(t *testing.T) {
	d := opened(t, standIn(t))
	var wg sync.WaitGroup
	for range 64 {
		wg.Go(func() {
			q := &queue{device: d.(*device)}
			for range 200 {
				memory, err := d.Alloc(4)
				runtime.Gosched()
				err = errors.Join(err, d.Write(driver.Address{}, []byte{1}), q.Launch(driver.Function{}, 1, 1, nil), d.Free(memory))
				if err != nil {
					t.Error(err)
					return
				}
			}
		})
	}
	wg.Wait()
}
