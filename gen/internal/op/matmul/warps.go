package matmul

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

func (s warpShape) rows() int64 { return 16 * s.strips * s.down }
func (s warpShape) cols() int64 { return s.width * s.across }

// holds reports whether a block has room for a shape's sums, and for two stages.
func (t tensorPlanner) holds(s warpShape) bool {
	return s.strips*s.width/2*t.allBytes <= tensorTuning.sumBytes && 2*t.stageBytes(s.rows(), s.cols()) <= warpTuning.ringBytes
}

// planWarps adds the plans for mma.sync. A shape's two have one tile, so a view's offset changes no result.
func (t tensorPlanner) planWarps() {
	short, middle := warpTuning.short, warpTuning.middle
	shapes := []warpShape{short, middle, warpTuning.crowded}
	conditions := []*formula.Formula{t.tall().Le(short.rows()), t.tall().Le(middle.rows()).Or(t.N.Le(middle.cols()))}
	for i, shape := range shapes {
		when := formula.Number(1)
		if !t.holds(shape) {
			return
		} else if i+1 < len(shapes) && t.holds(shapes[i+1]) {
			when = conditions[i]
		}
		t.addWarps(shape, when, true)
		t.addWarps(shape, when, false)
	}
}

func (t tensorPlanner) addWarps(shape warpShape, when *formula.Formula, aligned bool) {
	t.Aligned, t.Factors = aligned, slices.Clone(t.Factors)
	for i := range t.Factors {
		if f := &t.Factors[i]; !aligned || f.IsLeft && shape.rows() < boxLines {
			f.Panels, f.Copied = false, f.Copied && aligned && f.AlongInner
		}
	}
	if aligned {
		when = formula.All(when, t.isAligned(slices.DeleteFunc(slices.Clone(t.Factors), factor.Gathers)...))
	}
	if shape == warpTuning.crowded && t.holds(warpTuning.tall) && !slices.ContainsFunc(t.Factors, func(f factor) bool { return !f.Copied }) {
		huge := warpTuning.huge
		ring := huge.stages * t.stageBytes(huge.rows(), huge.cols())
		t.addShape(huge, ring, when, device.MaxDynamic.Ge(ring), t.tiles(huge.rows(), huge.cols()).Ge(device.Units.Mul(2)))
		shape = warpTuning.tall
	}
	t.addShape(shape, warpTuning.ringBytes, when)
}

func (t tensorPlanner) addShape(shape warpShape, ringBytes int64, when ...*formula.Formula) {
	p := t.add("matmul warps", shape.rows(), shape.cols(), shape.strips, shape.width, slices.Insert(when, 0, device.MMA)...)
	if p == nil {
		return
	}
	p.Summary = "Warps multiply on tensor cores. Slices of the operands pass through a ring of stages in shared memory."
	block, stage := p.SetBlock(shape.down*shape.across*device.Warp), t.stageBytes(shape.rows(), shape.cols())
	stages := p.Const("STAGES", min(shape.stages, ringBytes/stage))
	s := t.schedule(p, t.tiles(shape.rows(), shape.cols()), device.Units.Mul(warpTuning.blocksPerUnit), warpTuning.minSlices)
	p.NeedScratch(t.partialBytes(p, s.parts))
	p.AddPass("warps", s.works, t.Items(), s.rows, s.span, s.parts).Shared = stages.Mul(stage)
	t.addFinish(p, s.parts, block, 1)
}

// suitsWarps is the condition under which a product that could be staged whole is better left to mma.sync.
func (m planner) suitsWarps() *formula.Formula {
	left, _, ok := formatsFor(m.Variant, m.Lefts, m.Rights)
	if !ok || len(m.Dots) > 1 {
		return formula.Number(0)
	}
	conditions := []*formula.Formula{device.MMA, m.M.AtMost(m.N).Ge(warpTuning.stagedSide)}
	for _, length := range distinct(slices.Concat(m.Lefts.runs(m.M, m.K), m.Rights.runs(m.N, m.K))) {
		conditions = append(conditions, length.IsMultipleOf(kit.VectorBytes/left.Bytes))
	}
	return formula.All(conditions...)
}
