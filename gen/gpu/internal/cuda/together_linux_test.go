package cuda_test

import (
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/cuda"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// handWritten launches so many blocks of a kernel with this body.
func handWritten(body, blocks string) *launch.SourceKernel {
	source := "#include <cooperative_groups.h>\nusing namespace cooperative_groups;\n__device__ long long rank;\n" +
		"__global__ void k() { " + body + " }\n#define KG_ENTRY k\n"
	return &launch.SourceKernel{
		Kernel: launch.Kernel{Name: "k", Lines: []int{1}, Variants: []launch.Variant{{CUDA: source}}},
		Block:  []string{"1"}, Threads: []string{blocks},
	}
}

func TestBlocksThatRunTogether(t *testing.T) {
	const cooperative, inCluster = 1_000_000, 10_000 // see the stand-in
	dev := open(t)
	wantGrid := func(k *launch.SourceKernel, want int) {
		t.Helper()
		gputest.Must(t, k.Launch(dev, ""))
		if got := int(uint32(cuda.Control(t, "take_grid"))); got != want {
			t.Errorf("got the grid %d, want %d", got, want)
		}
	}
	wantGrid(handWritten("this_grid().sync();", "7"), cooperative+7)
	gputest.Fails(t, handWritten("this_grid().sync();", "3000").Launch(dev, ""), gpu.ErrUnsupported, "its 3000 blocks to run at once, and the device has room for at most 2048")

	const counts = "rank = this_grid().thread_rank(); this_thread_block().sync();"
	wantGrid(handWritten(counts, "3000"), 3000)
	both := handWritten(counts, "7")
	both.Cooperative, both.Cluster = true, []string{"4"}
	wantGrid(both, cooperative+4*inCluster+8)
}

func TestArchitectureThatASourceNeeds(t *testing.T) {
	dev := open(t)
	own, later := handWritten(`asm volatile("wgmma.fence.sync.aligned;");`, "1"), handWritten("", "1")
	own.Arch, own.Specific, later.Arch = 90, true, 100
	gputest.Must(t, own.Launch(dev, ""))
	gputest.Fails(t, later.Launch(dev, ""), gpu.ErrUnsupported, "needs sm_100, and the device is sm_90")
}
