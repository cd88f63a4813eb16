package gen

import (
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/sample/recipe"
	"github.com/kerngen/kerngen/gen/internal/values"
)

func TestMarkerCompilesForCUDA(t *testing.T) {
	target := launch.Target{Arch: 90}
	gputest.Need(t, target.Check())
	s := load("testdata/collide.yaml")
	gputest.Must(t, s.failure())
	marking, err := s.marking(s.kernels[0])
	gputest.Must(t, err)
	kernel, err := withSources(marking)
	gputest.Must(t, err)
	if built, err := kernel.Build(target, 0, nil); err != nil || len(built) == 0 {
		t.Errorf("got %d entries, and %v", len(built), err)
	}
}

func TestOnlyCollidingWritesAreExcused(t *testing.T) {
	s := load("testdata/collide.yaml")
	gputest.Must(t, s.failure())
	k := s.kernels[0]
	// Element 0 gets 1, 2 and 1. Element 1 gets 4 twice, element 2 a value that is rounded, and element 3 nothing.
	in, err := recipe.Gather(k, recipe.Request{Given: map[string]string{"x": "1,2,1,4,4,0.1", "at": "0,1,0,2,3,4"}}, recipe.Scale{})
	gputest.Must(t, err)
	outputs := func(list string) [][]byte {
		y, err := values.Parse(ir.Float16, list)
		gputest.Must(t, err)
		return [][]byte{nil, nil, y.Data}
	}
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		job, err := in.Job(dev)
		gputest.Must(t, err)
		marker, results := s.deviceMarker(dev, k), []string{"2,4,0.1,0", "1,3,0.1,0", "1,4,0.2,0", "1,4,0.1,1"}
		if isGo(dev) {
			marker, results = s.twinMarker(t.Context(), in), results[:2] // each takes the go command
		}
		for i, got := range results {
			err := recipe.Signature(k).CompareRuns(job, outputs(got), outputs("1,4,0.1,0"), marker)
			if right := i == 0; right != (err == nil) {
				t.Errorf("for %s, got %v", got, err)
			}
		}
	})
}
