package check

import (
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

const (
	// maxSweepWork bounds a sweep, in operations on integers. What it does not reach is left to the launch.
	maxSweepWork = 1 << 17
	fractionWork = 32
)

// A mishap is a set of sizes at which a step fails.
type mishap struct {
	step  *step
	cause error
	named []spec.Size // the sizes that had a part in it
	sizes map[string]int64
}

// Verify refuses the constants that fail inside the ranges, where go/types has not
// looked. It comes after lowering, which converts some to type arguments.
func (u *Unit) Verify() diag.List {
	if len(u.steps) == u.verified || len(u.refusals) > 0 {
		return u.refusals
	}
	var m *mishap
	u.verified = len(u.steps)
	if m, u.proven = u.sweep(func(s *step) bool { return !s.safe }); m != nil {
		u.refusals.Addf(m.step.origin.pos, "%s %v (at %s)", m.step.origin.text, m.cause, describeSizes(m.named, m.sizes))
	}
	return u.refusals
}

// Steps are what a launch must work out: the values that have no formula, and the checks that may still fail.
func (u *Unit) Steps() []exact.Step {
	_, listed := u.closure(func(s *step) bool { return s.Name != "" || !s.safe && !u.proven })
	return listed
}

// sweep finds the first failure that the chosen steps meet, or else reports whether it has tried all sizes.
func (u *Unit) sweep(chosen func(*step) bool) (_ *mishap, complete bool) {
	steps, listed := u.closure(chosen)
	work, mentioned := 1, map[string]bool{}
	for _, s := range steps {
		if work += len(s.operands); !exact.IsInteger(s.Type) && s.Type != "" {
			work += fractionWork
		}
		mentioned[s.Value] = mentioned[s.Value] || s.Op == exact.Size
	}
	named := slices.DeleteFunc(slices.Clone(u.open), func(s spec.Size) bool { return !mentioned[s.Name.Text] })
	program, err := exact.NewProgram(listed)
	if err != nil {
		u.refusals.Addf(u.Kernel.Name.Pos, "%v", err)
		return nil, false
	}
	sets, complete := sizeSets(named, max(1, maxSweepWork/work))
	for sizes := range sets {
		if _, failure := program.Run(sizes); failure != nil {
			return &mishap{steps[failure.Step], failure.Cause, named, maps.Clone(sizes)}, false
		}
	}
	return nil, complete
}

// sizeSets gives every set if there are at most so many. Otherwise it gives that
// many, of each size's lowest values and its last, and a few from between. It reuses one map.
func sizeSets(sizes []spec.Size, most int) (_ iter.Seq[map[string]int64], complete bool) {
	count := 1.0
	for _, size := range sizes {
		count *= float64(size.Max - size.Min + 1)
	}
	complete = count <= float64(most)
	lowest := int64(most)
	if !complete {
		lowest = int64(math.Pow(float64(most), 1/float64(len(sizes)))) - 1
	}
	return func(yield func(map[string]int64) bool) {
		values := map[string]int64{}
		for _, size := range sizes {
			values[size.Name.Text] = size.Min
		}
		for tried, more := 0, true; more && tried < most; tried, more = tried+1, advance(values, sizes, lowest) {
			if !yield(values) {
				return
			}
		}
		for sample := int64(0); sample < 8 && !complete; sample++ {
			for i, size := range sizes {
				values[size.Name.Text] = size.Max - sample*int64(2*i+1)%(size.Max-size.Min+1)
			}
			if !yield(values) {
				return
			}
		}
	}, complete
}

// advance counts like an odometer whose wheels have each size's lowest values and its last.
func advance(values map[string]int64, sizes []spec.Size, lowest int64) bool {
	for _, size := range sizes {
		switch name := size.Name.Text; {
		case values[name] == size.Max:
			values[name] = size.Min
			continue
		case values[name]-size.Min+1 < lowest:
			values[name]++
		default:
			values[name] = size.Max
		}
		return true
	}
	return false
}
