package cuda_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/cuda"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// byGeneration has a plan for each, which launches as many blocks as its compute capability. As with
// a staged product, the plan for 75 is the last that a build for 75 keeps, and is not for newer GPUs.
func byGeneration(name string) *launch.Kernel {
	plan := func(when, blocks string) launch.Plan {
		return launch.Plan{When: when, Passes: []launch.Pass{{Entry: "run", Block: "1", Groups: blocks}}}
	}
	return &launch.Kernel{
		Name: name, Lines: []int{1}, Shape: []string{"1"}, CUDA: "extern \"C\" __global__ void run() {} // " + name,
		Variants: []launch.Variant{{Plans: []launch.Plan{
			plan("$tensorCores == 0", "75"), plan("$tensorCores == 2 && $maxCluster > 0", "90"), plan("", "80"),
		}}},
	}
}

func TestEmbeddedPTXGivesTheNewestPlanThatItHas(t *testing.T) {
	if !gputest.IsChild() {
		open(t)
		gputest.Rerun(t, "^"+t.Name()+"$", "KERNGEN_TENSOR_CORES=", "KERNGEN_CACHE=off")
		return
	}
	cases := map[uintptr][]int{75: {75}, 80: {75, 80}, 90: {75, 90}}
	for want, archs := range cases {
		for _, arch := range archs {
			built, err := byGeneration(fmt.Sprint(want)).Build(launch.Target{Arch: arch}, 0, nil)
			gputest.Must(t, err)
			for _, b := range built {
				launch.EmbedPTX(b.PTX)
			}
		}
	}
	t.Setenv("KERNGEN_NVRTC", os.DevNull)
	dev := open(t)
	for want := range cases {
		gputest.Must(t, byGeneration(fmt.Sprint(want)).Launch(dev, ""))
		if got := uintptr(uint32(cuda.Control(t, "take_grid"))); got != want {
			t.Errorf("with PTX for %v, got the plan for %d", cases[want], got)
		}
	}
	gputest.Fails(t, byGeneration("unbuilt").Launch(dev, ""), gpu.ErrUnsupported, "no PTX for this variant")
}
