package matmul

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// Tensor cores lose less than the least bfloat16 in a sum of so many subnormal terms.
const unliftedTerms = 1 << 20

// hasTinyTerms reports whether a term on tensor cores can be subnormal. That of two float16 values cannot.
func (t tensorPlanner) hasTinyTerms() bool { return t.Lifts() && t.Left.Name != "f16" }

// mayStayLow reports whether a short enough product on tensor cores needs no lift. An order tells tiny sums apart.
func (t tensorPlanner) mayStayLow() bool { return t.Left.Name == "bf16" && t.program.Order == nil }

// stayingLow returns the planner for those products.
func (t tensorPlanner) stayingLow() tensorPlanner {
	t.lifts, t.when = formula.Number(0), formula.All(t.when, t.K.Le(unliftedTerms))
	return t
}

// mayStayLowOnWarps is mayStayLow for mma.sync. There a lift costs less than to watch for a tiny sum beside its partner.
func (t tensorPlanner) mayStayLowOnWarps() bool {
	return t.Lifts() && t.mayStayLow() && !slices.ContainsFunc(t.Dots, func(d dot) bool { return len(d.Partners) > 0 })
}

func (t tensorPlanner) liftsOnWarps() *formula.Formula {
	switch {
	case !t.hasTinyTerms():
		return formula.Number(0)
	case t.mayStayLowOnWarps():
		return t.under(t.K, unliftedTerms).Not()
	}
	return formula.Number(1)
}

// liftingChunks returns the planner for wgmma, which reads shared memory. So one side is lifted on its way there,
// if possible one that passes through registers anyway.
func (t tensorPlanner) liftingChunks() tensorPlanner {
	if !t.hasTinyTerms() {
		return t
	}
	if t.mayStayLow() {
		return t.stayingLow()
	}
	t.Factors = slices.Clone(t.Factors)
	side := t.Factors[len(t.Lefts):]
	if t.program.Order != nil || slices.ContainsFunc(side, func(f factor) bool { return f.Mapped }) {
		side = t.Factors[:len(t.Lefts)]
	}
	for i := range side {
		side[i].liftsChunks, side[i].Mapped, side[i].Copied = true, false, false
	}
	return t
}

// liftingSlices returns the planner for a ring of so many stages. To lift a float64 takes time from the tensor cores,
// so it is done once for the block, while the slice before is multiplied.
func (t tensorPlanner) liftingSlices(stages int64) tensorPlanner {
	t.Factors = slices.Clone(t.Factors)
	for i, f := range t.Factors {
		t.Factors[i].LiftsSlices = t.Lifts() && t.Left.Name == "f64" && f.IsLeft && f.Copied && stages > 2
	}
	return t
}

// Lifted is the C for a chunk of the factor, as wgmma takes it. Plans for mma.sync lift later.
func (f factor) Lifted(chunk string) string {
	if f.liftsChunks {
		return "kg_lifted(" + chunk + ")"
	}
	return chunk
}
