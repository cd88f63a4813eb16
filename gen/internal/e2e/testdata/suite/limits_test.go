package suite

import (
	"os"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

const capVariable = "POCL_MAX_WORK_GROUP_SIZE"

// PoCL reads its cap once, so some tests run again in another process.
func TestSmallGroups(t *testing.T) {
	gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {
		name := dev.Info().Name
		if !strings.HasSuffix(t.Name(), "-as-gpu") || !strings.HasPrefix(name, "pthread") && !strings.HasPrefix(name, "cpu") {
			t.Skip("only PoCL can be capped, and only plans for GPUs have large blocks")
		}
		if os.Getenv(capVariable) == "64" {
			gputest.Fails(t, wideKernel.Launch(dev, ""), gpu.ErrUnsupported, "limit is 64")
			return
		}
		tests := strings.Fields("SmallGroups Copies WholeTiles MixedRows LongRows Running CountBins MixedReduce MixedColumns Convolve Transpose SharedRight")
		out := gputest.Rerun(t, "^Test("+strings.Join(tests, "|")+")$/as-gpu", capVariable+"=64", "KERNGEN_TEST_DEVICES="+dev.Info().ID)
		if strings.Count(out, "\n    --- PASS") != len(tests) {
			t.Error(out)
		}
	})
}

// wideKernel does not adapt, so it shows that the cap is in force.
var wideKernel = launch.Kernel{
	Name: "wide",
	Variants: []launch.Variant{{
		OpenCL: "__kernel void wide(void) {}",
		Plans:  []launch.Plan{{Passes: []launch.Pass{{Entry: "wide", Block: "128", Groups: "1"}}}},
	}},
	Shape: []string{"128"},
}
