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

var standInLibrary dynlib.Library

// loadStandIn makes testdata/driver.c this process's libcuda.so.1, since the
// loader prefers a library of that name which it already has.
var loadStandIn = sync.OnceValue(func() error {
	dir, err := os.MkdirTemp("", "driver")
	if err != nil {
		return err
	}
	rest := "int use_context(void);\n"
	for name := range api {
		rest += fmt.Sprintf("__attribute__((weak)) int %s() { return use_context(); }\n", name)
	}
	library := filepath.Join(dir, "libcuda.so.1")
	cc := exec.Command("cc", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1", "-o", library, "testdata/driver.c", "-xc", "-")
	cc.Stdin = strings.NewReader(rest)
	out, err := cc.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("cc: %w\n%s", err, out)
	} else {
		standInLibrary, err = dynlib.Open(library)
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

// Control calls a function of the stand-in, which it loads first.
func Control(t *testing.T, name string, args ...uintptr) uintptr {
	t.Helper()
	need(t, loadStandIn())
	f := new(dynlib.Func)
	if err := standInLibrary.Bind(dynlib.API{name: f}); err != nil {
		t.Fatal(err)
	}
	return f.Call(args...)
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

func TestDriverRefusesCodeFromANewerMajorVersion(t *testing.T) {
	h := standIn(t)
	need(t, h.noCompiler)
	source := driver.Program{Text: `extern "C" __global__ void run() {}`}
	if _, err := opened(t, h).Compile(source); err != nil {
		t.Errorf("a cubin should load: %v", err)
	}
	h.release = h.compiler.Release()/1000*1000 - 1000
	t.Setenv("STAND_IN_RELEASE", fmt.Sprint(h.release))
	want := fmt.Sprint("cannot load code from ", h.compiler)
	if _, err := opened(t, h).Compile(source); err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %q", err, want)
	}
}

func TestCallersContextIsPutBack(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	d := opened(t, standIn(t)).(*device)
	Control(t, "set_launch_needs_context", 1)
	for _, theirs := range []uintptr{0, 0xc0ffee} {
		Control(t, "cuCtxPushCurrent_v2", theirs)
		q := &queue{device: d}
		for name, use := range map[string]func(){
			"a call":         func() { _, _ = d.Alloc(4) },
			"a failing call": func() { _ = d.Free(driver.Memory{Handle: 1}) },
			"a launch":       func() { _ = q.Launch(driver.Function{}, 1, 1, nil) },
			"a transfer":     func() { _ = d.Write(driver.Address{}, []byte{1}) },
			"work that panics": func() {
				defer func() { _ = recover() }()
				_ = d.WithStream(q, func(uintptr) error { panic("oops") })
			},
		} {
			if use(); Control(t, "current_context") != theirs {
				t.Errorf("after %s the context is %#x, want %#x", name, Control(t, "current_context"), theirs)
			}
		}
		Control(t, "cuCtxPopCurrent_v2", 0)
	}
}

func TestDriverCallsOfALaunch(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	for needsContext, want := range []int32{1, 3} {
		q := &queue{device: opened(t, standIn(t)).(*device)}
		Control(t, "set_launch_needs_context", uintptr(needsContext))
		launch := func() {
			if err := q.Launch(driver.Function{}, 1, 1, nil); err != nil {
				t.Fatal(err)
			}
		}
		launch()
		Control(t, "take_calls")
		launch()
		if got := int32(Control(t, "take_calls")); got != want {
			t.Errorf("%d calls, want %d", got, want)
		}
		if allocs := testing.AllocsPerRun(100, launch); allocs > 0 {
			t.Errorf("%v allocations for each launch", allocs)
		}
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
	Control(t, "set_launch_needs_context", 1)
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
