package gocode

import (
	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/twin"
)

// A Suite is what one kernel's generated tests hold.
type Suite struct {
	GoName, Variable string
	sample.Signature
	Examples, Cases, Benchmarks []sample.Case
	Marking                     *plan.Kernel // the form that shows other right results, if writes may collide or near ties swap
	Watchful                    *plan.Kernel // the form that finds races, if the body has loops over threads
}

type suiteView struct {
	Suite
	Markers, Watchers []function
	Definitions       string // what those refer to
}

// Tests returns the Go test file for a spec's kernels.
func Tests(pkg string, suites []Suite, header string) ([]byte, error) {
	e := newExecutor()
	views := make([]suiteView, len(suites))
	for i, s := range suites {
		for n := range s.Examples {
			s.Examples[n].Name = "" // it holds a line
		}
		if views[i].Suite = s; s.Marking != nil {
			shared := twin.NewShared(s.Variable + "_marker")
			views[i].Markers, views[i].Definitions = twins(e, s.Marking, shared, "marker", "shows which other results of", "are right")
		}
		if s.Watchful != nil {
			watchers, definitions := twins(e, s.Watchful, twin.NewShared(s.Variable+"_watcher"), "watcher", "is", "on the Go device, and finds its races")
			views[i].Watchers, views[i].Definitions = watchers, views[i].Definitions+definitions
		}
	}
	return goFile(e, pkg, header, e.Execute("go/tests", views), nil, nil)
}
