package stress

import (
	"os"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// underOclgrind runs a test of this package on the simulator, and returns what that reports.
func underOclgrind(t *testing.T, test string) string {
	variables, log := gputest.Oclgrind(t)
	out := gputest.Rerun(t, "^"+test+"$", variables...)
	if strings.Contains(out, "Oclgrind") {
		t.Fatal(out)
	}
	return gputest.Read(t, log)
}

func TestLibraryUnderOclgrind(t *testing.T) {
	if report := underOclgrind(t, "TestSweep"); report != "" {
		t.Error(report)
	}
}

func TestOclgrindSeesMistakes(t *testing.T) {
	report := underOclgrind(t, "TestPlantedMistakes")
	for _, want := range []string{"data race", "Invalid read"} {
		if !strings.Contains(report, want) {
			t.Errorf("no %q in:\n%s", want, report)
		}
	}
}

func TestPlantedMistakes(t *testing.T) {
	if os.Getenv("OCLGRIND_LOG") == "" {
		t.Skip("runs only on the simulator")
	}
	mistaken := &launch.Kernel{
		Name:   "mistaken",
		Params: []launch.Param{{Name: "y", Form: launch.PerItem, Access: launch.Update}},
		Variants: []launch.Variant{{
			OpenCL: `__kernel void run(__global char *base, long offset, long n) {
				__global float *y = (__global float *)(base + offset);
				y[0] += get_global_id(0) == 1 ? y[n] : 1;
			}`,
			Plans: []launch.Plan{{Passes: []launch.Pass{{Entry: "run", Block: "2", Groups: "1", Args: []string{"$items"}}}}},
		}},
	}
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		gputest.Must(t, mistaken.Launch(dev, "", launch.Buffer(tail(t, dev, 5, asFloat[float32]))))
	})
}
