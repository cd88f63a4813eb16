package gpu_test

import (
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestBuildsOnce(t *testing.T) {
	f, k := newFake(), newSized()
	dev := f.open(t)
	y := zeros(dev, 1)
	var wg sync.WaitGroup
	for i := range 32 {
		wg.Go(func() {
			if err := k.Launch(dev, "", launch.Value(1+i%2), launch.Buffer(y)); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	counted(t, "compiles for two sizes", &f.compiles, 2)
}

func TestCacheKey(t *testing.T) {
	t.Setenv("KERNGEN_CACHE", t.TempDir())
	start := func(what string, size int, compiles int64, change func(*fake, *launch.Kernel)) {
		f, k := newFake(), newSized()
		if change != nil {
			change(f, k)
		}
		dev := f.open(t)
		ok(t, k.Launch(dev, "", launch.Value(size), launch.Buffer(zeros(dev, 1))))
		counted(t, "compiles "+what, &f.compiles, compiles)
		counted(t, "loads "+what, &f.loads, 1-compiles)
	}
	start("at first", 1, 1, nil)
	start("on a second start", 1, 0, nil)
	start("for another size", 2, 1, nil)
	start("for another source", 1, 1, func(_ *fake, k *launch.Kernel) { k.Variants[0].CUDA += " " })
	start("for another driver", 1, 1, func(f *fake, _ *launch.Kernel) { f.traits.Toolchain = "newer" })
	start("for a refused binary", 1, 1, func(f *fake, _ *launch.Kernel) { f.refuseBinaries = true })
	t.Setenv("KERNGEN_CACHE", "off")
	start("without the cache", 1, 1, nil)
}

func TestCachedBinariesRun(t *testing.T) {
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		skipGo(t, dev)
		dir := t.TempDir()
		t.Setenv("KERNGEN_CACHE", dir)
		start := func() os.FileInfo {
			dev := reopen(t, dev)
			x := upload(dev, 1, 2)
			ok(t, axpy(dev, 2, x, x))
			holds(t, x, 3, 6)
			entries := must(os.ReadDir(dir))
			if len(entries) != 1 {
				t.Fatalf("the cache has %d entries, want 1", len(entries))
			}
			return must(os.Stat(filepath.Join(dir, entries[0].Name())))
		}
		first := start()
		if !os.SameFile(first, start()) {
			t.Error("the second start compiled again")
		}
		ok(t, os.Truncate(filepath.Join(dir, first.Name()), first.Size()/2))
		if start().Size() <= first.Size()/2 {
			t.Error("the truncated entry was not replaced")
		}
	})
}
