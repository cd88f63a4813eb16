package recipe

import (
	"errors"
	"maps"
	"math"
	"sort"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/foreign/source"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// settleSource makes up the integers that a hand-written kernel's lengths and
// launch use: the largest that the given buffers, or else the item count, allow.
func (in *Inputs) settleSource(wanted int64) error {
	s := in.Kernel.Source
	maps.Copy(in.integers, source.Fixed(in.Kernel.Kernel))
	var guesses []*formula.Formula
	for _, slot := range s.Slots {
		length := plan.Product(slot.Dims)
		if array, ok := in.given[slot.Name.Text]; ok && len(length.Fold(in.integers).Names()) == 1 {
			in.solve(length, array.Len())
		}
		if slot.Pages != nil {
			in.solve(slot.Pages.Formula, 1)
		}
		if guesses = append(guesses, length); slot.Slice && !in.absent[slot.Name.Text] {
			// A made-up length could be too short, and nothing would check it.
			if _, ok := in.given[slot.Name.Text]; !ok {
				return errors.New("the spec gives no length for " + slot.Name.Text + "; give it extents there, or values as an input")
			}
		}
	}
	asked := wanted != 0
	if !asked {
		wanted = in.scale.Elements
	}
	for _, extent := range s.Block {
		in.solve(extent.Formula, int64(math.Pow(256, 1/float64(len(s.Block)))))
	}
	guessed := plan.Product(s.Threads).Fold(in.integers).Names()
	if in.solve(plan.Product(s.Threads), wanted); asked {
		in.approach(s.Threads, guessed, wanted)
	}
	for _, f := range guesses {
		in.solve(f, wanted)
	}
	in.grid = []int64{0}
	return nil
}

// solve gives a formula's unknowns the largest common value that keeps it within a limit.
func (in *Inputs) solve(f *formula.Formula, limit int64) { in.solveUpTo(limit, f, limit) }

// solveUpTo is solve among the values up to most.
func (in *Inputs) solveUpTo(most int64, f *formula.Formula, limit int64) {
	names := f.Fold(in.integers).Names()
	set := func(value int) {
		for _, name := range names {
			in.guess(name, int64(value))
		}
	}
	set(sort.Search(int(most), func(value int) bool {
		set(value + 1)
		n, ok := f.Fold(in.integers).Constant()
		return !ok || n > limit
	}))
}
