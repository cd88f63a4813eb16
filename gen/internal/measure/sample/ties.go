package sample

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/measure/trial"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
)

// jitterSeeds miss a near tie about once in 2^24 times.
const jitterSeeds = 48

// A doubt is what the runs so far say about one output of order.
type doubt struct {
	Param
	operand  int
	moved    map[int64]bool  // the places that have changed
	seen     map[string]bool // the elements that those have held, less their floats
	permuted bool            // whether it has always had the same elements, unlike a selection with a near tie at its end
}

// excuseNearTies returns the outputs with the wanted elements in each place that a near tie can change. It finds those
// by running the marking form, whose keys move within their error.
func (s Signature) excuseNearTies(job trial.Job, got, want [][]byte, marker trial.Executor) ([][]byte, error) {
	var doubts []*doubt
	excused, ordered := slices.Clone(got), make([][]byte, len(want))
	for i, p := range s.Params {
		if p.Unsettled && !p.Racy && want[i] != nil {
			excused[i], ordered[i] = bytes.Clone(got[i]), want[i]
			doubts = append(doubts, &doubt{p, i, map[int64]bool{}, map[string]bool{}, true})
		}
	}
	relative := s.ownTolerance(job, ir.Float64).Relative
	for seed := 0; ; seed++ {
		wrongPlaces := compare(job, excused, ordered, s.runTolerance)
		sortedGot, sortedWant := make([][]byte, len(want)), make([][]byte, len(want))
		for _, d := range doubts {
			if i := d.operand; d.permuted && seed > 0 {
				sortedGot[i], sortedWant[i] = d.sorted(job, got[i]), d.sorted(job, want[i])
			}
		}
		wrongElements := compare(job, sortedGot, sortedWant, s.runTolerance)
		if wrongPlaces == nil && wrongElements != nil && seed == jitterSeeds {
			return nil, fmt.Errorf("once sorted, %w", wrongElements)
		} else if wrongPlaces == nil && wrongElements == nil || seed == jitterSeeds {
			return excused, nil // the caller reports what is left
		}
		again := job
		again.Operands = slices.Concat(job.Operands, markerOperands(float64(seed), relative, relative*inputMagnitude(job, anyLength)))
		moved, err := marker(again)
		if err != nil {
			return nil, fmt.Errorf("looking for near ties: %w", err)
		}
		for _, d := range doubts {
			d.learn(job, moved[d.operand], want[d.operand], excused[d.operand])
		}
	}
}

// learn takes one more run's output. A place that has changed may hold any float, or an integer that such a place has held.
func (d *doubt) learn(job trial.Job, moved, want, excused []byte) {
	only := func(data []byte, keep func(*ir.Type) bool) values.Array {
		return arrayOf(job.Operands[d.operand], data).Only(keep)
	}
	all, exact := func(*ir.Type) bool { return true }, func(t *ir.Type) bool { return t.Kind != ir.Float }
	now, wanted := only(moved, all), only(want, all)
	d.permuted = d.permuted && bytes.Equal(now.Sorted().Data, wanted.Sorted().Data)
	exactNow, exactWanted, exactGot := only(moved, exact), only(want, exact), only(excused, exact)
	for at := range wanted.Len() {
		if !bytes.Equal(now.Element(at), wanted.Element(at)) {
			d.moved[at], d.seen[string(exactNow.Element(at))], d.seen[string(exactWanted.Element(at))] = true, true, true
		}
	}
	for at := range d.moved {
		if d.seen[string(exactGot.Element(at))] {
			copy(excused[at*wanted.Type.Bytes:], wanted.Element(at))
		}
	}
}
