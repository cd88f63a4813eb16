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

// planWarps adds the plans for mma.sync. A shape's plans cut the inner extent alike, so a view's offset changes no result.
func (t tensorPlanner) planWarps() {
	short, middle := warpTuning.short, warpTuning.middle
	if short.stages*t.stageBytes(short.rows(), short.cols()) > warpTuning.ringBytes {
		short = warpTuning.narrow
	}
	shapes := []warpShape{short, middle, warpTuning.crowded}
	small := t.tall().Le(middle.rows()).Or(t.N.Le(middle.cols())).Or(t.volume().Le(device.Units.Mul(warpTuning.unitVolume)))
	conditions := []*formula.Formula{t.tall().Le(short.rows()), small}
	for i, shape := range shapes {
		when := formula.Number(1)
		if !t.holds(shape) {
			return
		} else if i+1 < len(shapes) && t.holds(shapes[i+1]) {
			when = conditions[i]
		}
		if shape == warpTuning.crowded && t.varies(t.K) && t.mayStayLowOnWarps() { // the smaller shapes keep their lift, to save plans
			t.stayingLow().addWarps(shape, when, true)
			t.stayingLow().addWarps(shape, when, false)
		}
		t.addWarps(shape, when, true)
		t.addWarps(shape, when, false)
	}
}

func (t tensorPlanner) addWarps(shape warpShape, when *formula.Formula, aligned bool) {
	ringBytes, resident, room := warpTuning.ringBytes, shape.resident, device.ScratchLimit
	roomy := shape == warpTuning.crowded && t.holds(warpTuning.tall) && t.AllCopied()
	t.Aligned, t.Factors = aligned, slices.Clone(t.Factors)
	t.gather(func(f factor) bool { return f.IsLeft && f.Panels && shape.rows() < boxLines })
	if byElement := t.Left.Bytes == 8 && t.AllCopied(); !aligned && !byElement { // shorter elements cannot be copied one by one
		t.gather(func(factor) bool { return true })
	}
	if aligned {
		when = formula.All(when, t.isAligned(slices.DeleteFunc(slices.Clone(t.Factors), factor.Gathers)...))
	} else if t.Padded = !t.AllCopied() && !t.Sides().lie(false); t.Padded { // then the aligned plan has no short chunk either
		when = formula.All(when, t.K.Ge(t.chunk()))
	}
	if roomy {
		huge := warpTuning.huge
		ring := huge.stages * t.stageBytes(huge.rows(), huge.cols())
		many := formula.All(device.MaxDynamic.Ge(ring), t.tiles(huge.rows(), huge.cols()).Ge(device.Units.Mul(2)))
		resident, room = warpTuning.tall.resident, formula.Where(many, 0, room)
		if aligned {
			t.addShape(huge, ring, huge.resident, formula.Number(0), when, many)
			shape = warpTuning.tall
		}
	}
	t.addShape(shape, ringBytes, resident, room, when)
}

// gather makes some factors pass through registers, into lines along the inner extent.
func (t tensorPlanner) gather(which func(factor) bool) {
	for i, f := range t.Factors {
		if which(f) {
			t.Factors[i].Panels, t.Factors[i].Copied = false, false
		}
	}
}

func (t tensorPlanner) addShape(shape warpShape, ringBytes, resident int64, room *formula.Formula, when ...*formula.Formula) {
	stage := t.stageBytes(shape.rows(), shape.cols())
	depth := min(shape.stages, ringBytes/stage)
	t = t.liftingSlices(depth)
	p := t.add("matmul warps", shape.rows(), shape.cols(), shape.strips, shape.width, slices.Insert(when, 0, device.MMA)...)
	if p == nil {
		return
	}
	p.Summary = "Warps multiply on tensor cores. Slices of the operands pass through a ring of stages in shared memory."
	block := p.SetBlock(shape.down * shape.across * device.Warp)
	if t.AllCopied() { // the others need their registers
		p.Const("RESIDENT", resident)
	}
	stages := p.Const("STAGES", depth)
	s := t.schedule(p, t.tiling(shape.rows(), shape.cols(), device.Units.Mul(resident), warpTuning.tollSlices, room))
	p.NeedScratch(s.pending.Mul(t.partialBytes()))
	p.AddPass("warps", s.works, s.args()...).Shared = stages.Mul(stage)
	t.addFinish(p, s, block)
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
