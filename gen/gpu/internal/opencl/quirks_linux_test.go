package opencl_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	. "github.com/kerngen/kerngen/gen/internal/gputest" //nolint:revive // nearly every line uses it
)

// inChild runs the test in a process of its own, since OpenCL is loaded only once.
func inChild(t *testing.T, environment func() []string, test func()) {
	if IsChild() {
		test()
		return
	}
	if dynlib.Unavailable != nil {
		t.Skip(dynlib.Unavailable)
	}
	dev, err := gpu.Open("opencl")
	Need(t, err)
	if Must(t, dev.Close()); IsGPU(dev) {
		t.Skip("needs PoCL as the first OpenCL device")
	}
	Rerun(t, "^"+t.Name()+"$", append(environment(), "KERNGEN_CACHE=off", "KERNGEN_DEVICE=")...)
}

func openCL(t *testing.T) *gpu.Device {
	dev, err := gpu.Open("opencl")
	Must(t, err)
	t.Cleanup(func() { Must(t, dev.Close()) })
	return dev
}

func withQuirks(t *testing.T, maker string, test func(dev *gpu.Device)) {
	inChild(t, func() []string {
		library := filepath.Join(t.TempDir(), "quirks.so")
		out, err := exec.Command("cc", "-std=gnu11", "-shared", "-fPIC", "-o", library, "testdata/quirks.c",
			"-Wl,--no-as-needed", "-l:libOpenCL.so.1", "-ldl").CombinedOutput()
		if err != nil {
			Need(t, fmt.Errorf("cc: %w\n%s", err, out))
		}
		return []string{"QUIRKS=" + maker, "KERNGEN_OPENCL_LIBRARY=" + library}
	}, func() { test(openCL(t)) })
}

// blockOf launches a kernel that wants 512 threads in its block, and returns how many it had.
func blockOf(t *testing.T, dev *gpu.Device, head string) (int32, error) {
	k := &launch.Kernel{
		Name: "k", Params: []launch.Param{{Name: "y", Form: launch.Fixed, Access: launch.Write}},
		Variants: []launch.Variant{{
			OpenCL: head + `
__kernel __attribute__((reqd_work_group_size(BLOCK, 1, 1))) void run(__global int *y, long offset) {
	if (get_local_id(0) == 0) y[offset / 4] = get_local_size(0);
}`,
			Plans: []launch.Plan{{
				Constants: []string{"BLOCK = min(512, $maxBlock)"},
				Passes:    []launch.Pass{{Entry: "run", Block: "$BLOCK", Groups: "1"}},
			}},
		}},
	}
	y := Output[int32](t, dev, 1, 0)
	if err := k.Launch(dev, "", launch.Buffer(y)); err != nil {
		return 0, err
	}
	return Download(t, y)[0], nil
}

func runsWithBlock(t *testing.T, dev *gpu.Device, head string, want int32) {
	t.Helper()
	if got, err := blockOf(t, dev, head); got != want || err != nil {
		t.Errorf("got a block of %d, %v; want %d", got, err, want)
	}
}

func TestKernelsLimitLowersTheBlock(t *testing.T) {
	withQuirks(t, "other", func(dev *gpu.Device) { runsWithBlock(t, dev, "", 64) })
}

func TestNVIDIAsLimitIsNotBelieved(t *testing.T) {
	withQuirks(t, "nvidia", func(dev *gpu.Device) { runsWithBlock(t, dev, "", 512) })
}

func TestMissingExtensionIsNamed(t *testing.T) {
	withQuirks(t, "apple", func(dev *gpu.Device) {
		for _, name := range []string{"cl_khr_int64_base_atomics", "cl_khr_fp64"} {
			_, err := blockOf(t, dev, "#pragma OPENCL EXTENSION "+name+" : enable")
			Fails(t, err, gpu.ErrUnsupported, name)
		}
		runsWithBlock(t, dev, "#if KG_PLAN == 1\n#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n#endif", 64)
	})
}

func TestTimeIsRightOnApple(t *testing.T) {
	withQuirks(t, "apple", func(dev *gpu.Device) {
		const pause = 50 * time.Millisecond
		start := time.Now()
		got, err := gpu.Time(dev, func() error { time.Sleep(pause); return nil })
		if most := time.Since(start); err != nil || got < pause || got > most {
			t.Errorf("got %v, %v; want from %v to %v", got, err, pause, most)
		}
	})
}

// Not even root can make a folder in a file.
const unwritable = "/dev/null/home"

func TestHomeThatCannotBeWritten(t *testing.T) {
	inChild(t, func() []string {
		return []string{"HOME=" + unwritable, "XDG_CACHE_HOME=", "POCL_CACHE_DIR=", "TMPDIR=" + t.TempDir()}
	}, func() { runsWithBlock(t, openCL(t), "", 512) })
}

func TestNothingCanBeWritten(t *testing.T) {
	inChild(t, func() []string {
		return []string{"HOME=" + unwritable, "XDG_CACHE_HOME=", "POCL_CACHE_DIR=", "TMPDIR=" + unwritable}
	}, func() {
		for _, name := range []string{"", "opencl", "opencl:0"} {
			_, err := gpu.Open(name)
			Fails(t, err, gpu.ErrNoDevice, "PoCL cannot write its cache in "+unwritable, "POCL_CACHE_DIR")
		}
		_, err := gpu.Open("go")
		Must(t, err)
	})
}
