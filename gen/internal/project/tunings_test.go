package project

import (
	"fmt"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func TestRunsThatSaveAtOnceLoseNoTuning(t *testing.T) {
	const runs = 8
	path := gputest.File(t, "k.yaml", "kernels: [{name: k, op: map, args: {y: 'out []int32'}, body: y = 1}]")
	var group sync.WaitGroup
	for i := range runs {
		group.Go(func() {
			if err := (&Spec{path: path}).SaveTuning(spec.Tuning{Device: fmt.Sprint("cuda/GPU ", i), Kernel: "k", Knobs: map[string]int64{"block": 64}}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if s := load(path, true, nil); s.failure() != nil || len(s.Tunings) != runs {
		t.Errorf("got %d tunings, and %v", len(s.Tunings), s.failure())
	}
}
