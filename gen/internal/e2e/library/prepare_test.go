package library

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/generated"
)

// PoCL compiles at a kernel's first launch too, which shows only in its own cache.
func TestNothingCompilesAfterPrepare(t *testing.T) {
	if !gputest.IsChild() {
		t.Parallel()
		gputest.Rerun(t, "^"+t.Name()+"$", "POCL_CACHE_DIR="+t.TempDir(), "KERNGEN_CACHE=off", "KERNGEN_OPENCL_AS_GPU=0")
		return
	}
	built := func(dev *gpu.Device) int64 {
		count := dev.Stats().Compiles
		gputest.Must(t, filepath.WalkDir(os.Getenv("POCL_CACHE_DIR"), func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".so") {
				count++
			}
			return err
		}))
		return count
	}
	work := func(q gpu.Queue, at *gpu.Buffer[int64], x, y, sum *gpu.Buffer[float32]) error {
		return errors.Join(generated.Gather(q, x, at, y), generated.Sum(q, y, sum), generated.Cholesky(q, 1, y))
	}
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		gputest.Must(t, gpu.Prepare(t.Context(), dev, func(q gpu.Queue) error { return work(q, nil, nil, nil, nil) }))
		prepared := built(dev)
		for _, n := range []int{1, 1000, 1 << 20} {
			x, y := gputest.Upload(t, dev, []float32{4}), gputest.Expect(t, dev, slices.Repeat([]float32{2}, n), n%3)
			gputest.Must(t, work(dev, gputest.Upload(t, dev, make([]int64, n)), x, y, gputest.Expect(t, dev, []float32{4 * float32(n)}, 0)))
		}
		if gputest.Must(t, dev.Sync()); built(dev) != prepared {
			t.Errorf("%d things were built by Prepare, and %d in all", prepared, built(dev))
		}
	})
}
