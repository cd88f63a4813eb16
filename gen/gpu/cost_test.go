package gpu_test

import (
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

// launches are steady loops on a driver that does nothing, so that they measure
// the run time's own work.
func launches(t testing.TB) map[string]func() error {
	dev := newFake().open(t)
	x, y := zeros(dev, 1000), zeros(dev, 1000)
	views, turn := []buffer{y, y.Slice(0, 500)}, 0
	loops := map[string]func() error{
		"plain":   func() error { return axpy(dev, 2, x, y) },
		"checked": func() error { return gather(dev, x, x, y) },
		"new lengths": func() error {
			turn++
			return axpy(dev, 2, views[turn%2], views[turn%2])
		},
	}
	for _, count := range []int{1, 8192} {
		var xs, ys []buffer
		for range count { // the batches share every allocation
			both := zeros(dev, 2)
			xs, ys = append(xs, both.Slice(0, 1)), append(ys, both.Slice(1, 2))
		}
		x, y := must(gpu.NewBatch(dev, xs...)), must(gpu.NewBatch(dev, ys...))
		loops[fmt.Sprint(count, " pages")] = func() error { return divide(dev, x, y) }
	}
	for _, launch := range loops {
		for range 3000 {
			ok(t, launch())
		}
	}
	return loops
}

func TestLaunchAllocatesNothing(t *testing.T) {
	for name, launch := range launches(t) {
		if allocs := testing.AllocsPerRun(3000, func() { _ = launch() }); allocs > 0 {
			t.Errorf("%s: %v allocations for each launch", name, allocs)
		}
	}
}

func BenchmarkLaunch(b *testing.B) {
	loops := launches(b)
	for _, name := range slices.Sorted(maps.Keys(loops)) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for launch := loops[name]; b.Loop(); {
				if err := launch(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
