package matmul

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Up to so many columns, a place among all the lists of a row fits 32 bits.
const shortRow = 1 << 30

var selectionTuning = struct {
	lightBody int64
	batch     int64 // the sums that one branch rules out
	// A queue is as long as the list, within these bounds.
	leastQueue, mostQueue int64
	// Keeping a list costs the square of its length. Where that passes the columns so many times, each tile has its own.
	sortsAbove int64
	tollTiles  int64 // what filling its first list costs a part
	// From so many parts and rows on, the parts share bounds: from a sample of one in so many tiles, and a probe of that.
	sampledParts, sampledRows, sample, probe int64
	fan, merges                              int64 // a merge joins fan lists
	// On a CPU: the columns of a tile, the lanes of a sum, the parts for each core, and the entries that it merges at once.
	coreWide, coreLanes, coreParts, coreGrain int64

	groups, tall, middle, short warpShape
	large, usual, few           tileShape
}{
	lightBody: 48, batch: 8, leastQueue: 16, mostQueue: 32, sortsAbove: 256, tollTiles: 16,
	sampledParts: 4, sampledRows: 32, sample: 8, probe: 8, fan: 8, merges: 5,
	coreWide: 128, coreLanes: 16, coreParts: 4, coreGrain: 4096,
	groups: warpShape{8, 1, 1, 128, 3, 2}, tall: warpShape{4, 2, 2, 64, 3, 2},
	middle: warpShape{2, 4, 2, 32, 3, 2}, short: warpShape{1, 4, 1, 32, 4, 3},
	large: tileShape{block: 128, across: 16, step: 16, height: 8, width: 8, threads: 384},
	usual: tileShape{block: 128, across: 16, step: 16, height: 4, width: 4, threads: 512},
	few:   tileShape{block: 128, across: 128, step: 32, height: 4, width: 1, threads: 640},
}

// planOrdered adds the plans for a body that calls order.
func (m planner) planOrdered() {
	onGPU := m
	onGPU.when = formula.All(m.when, m.K.Gt(0), m.N.Le(shortRow))
	if lead, descending := leadOf(m.program.Order); lead != nil && m.Selection.Light {
		onGPU.Selection.Lead, onGPU.Selection.Descending = lead, descending
	}
	if tensors, ok := onGPU.onTensorCores(); ok {
		tensors.planRings()
	}
	onGPU.eachAlignment(m.vector(m.Operands()...), slices.Concat(m.Lefts.runs(m.M, m.K), m.Rights.runs(m.N, m.K)), planner.planOrderedTiles)

	t := selectionTuning
	if p := m.add("matmul ordered loop"); p != nil {
		p.Summary = "A core takes a few rows and a part of the columns, and keeps a list of the first entries of each row."
		p.SetBlock(1)
		height := formula.Where(device.CPU, loopTuning.height, 1)
		if !m.Stacked {
			height = m.atMost(m.M, height)
		}
		tall := p.Const("HEIGHT", height)
		p.Const("LANES", t.coreLanes)
		p.Const("WIDTH", formula.Where(device.CPU, loopTuning.width, loopTuning.gpuWidth))
		l := m.defineLists(p, 8, p.Const("TALL", tall), p.Const("WIDE", t.coreWide), device.Units.Mul(t.coreParts), formula.Number(0))
		l.grain = p.Const("GRAIN", t.coreGrain)
		p.AddPass("select", l.blocks, l.args...)
		l.addMerges(formula.Number(1), false)
	}
}

func (t tensorPlanner) planRings() {
	tuning := selectionTuning
	if t.Left.sum != ir.Float64 && len(t.Dots) == 1 {
		groups := t.liftingChunks()
		groups.Selection.WarpGroups = true
		groups.addRings(tuning.groups, device.WGMMA, t.tall().Gt(tuning.middle.rows()))
	}
	shapes := []warpShape{tuning.tall, tuning.middle, tuning.short}
	for i, shape := range shapes {
		when := formula.Number(1)
		if i+1 < len(shapes) {
			when = t.tall().Gt(shapes[i+1].rows())
		}
		t.addRings(shape, device.MMA, when)
	}
}

// addRings adds a shape's plans, if it has room for the sums. They add in one order, wherever a view starts.
func (t tensorPlanner) addRings(shape warpShape, when ...*formula.Formula) {
	stage := t.stageBytes(shape.rows(), shape.cols())
	room := warpTuning.ringBytes - t.boundsBytes(shape.rows()) - t.ringAlignment()
	if t.Selection.WarpGroups {
		room = groupTuning.ringBytes
	}
	stages := min(shape.stages, room/stage)
	if shape.strips*shape.width/2*t.allBytes > tensorTuning.sumBytes/2 || stages < 2 {
		return
	}
	t.Factors = slices.Clone(t.Factors)
	t.gather(func(f factor) bool { return f.IsLeft && f.Panels && shape.rows() < boxLines })
	t.Aligned = true
	t.addRing(shape, stages, append(slices.Clip(when), t.isAligned(slices.DeleteFunc(slices.Clone(t.Factors), factor.Gathers)...)))
	t.Aligned, t.Factors = false, slices.Clone(t.Factors)
	t.gather(func(factor) bool { return true })
	t.addRing(shape, stages, when)
}

// ringAlignment is that of a stage. For wgmma it starts where the swizzle does.
func (m planner) ringAlignment() int64 {
	if m.Selection.WarpGroups {
		return kit.SwizzleBytes
	}
	return lineBytes
}

func (t tensorPlanner) addRing(shape warpShape, stages int64, when []*formula.Formula) {
	t.program = t.withLead()
	p := t.add("matmul ordered ring", shape.rows(), shape.cols(), shape.strips, shape.width, when...)
	if p == nil {
		return
	}
	p.Summary = "Tensor cores multiply a block's rows by one tile of columns after another. Only sums that pass a row's bound are kept."
	p.SetBlock(shape.down * shape.across * device.Warp)
	if t.AllCopied() { // the others need their registers
		p.Const("RESIDENT", shape.resident)
	}
	p.Const("ALIGNMENT", t.ringAlignment())
	ring := p.Const("STAGES", stages).Mul(t.stageBytes(shape.rows(), shape.cols())).Add(t.ringAlignment())
	p.Const("HEIGHT", 2*shape.strips)
	t.addQueues(p, formula.Of(shape.rows()), formula.Of(shape.cols()), shape.width/4, shape.resident, ring)
}

// withLead is the program, with the Lead among its stages.
func (m planner) withLead() *ir.Program {
	program := *m.program
	if lead := m.Selection.Lead; lead != nil {
		program.Rights = append(slices.Clip(program.Rights), ir.Operand{Stage: lead})
	}
	return &program
}

func (m planner) planOrderedTiles() {
	t := selectionTuning
	m.program = m.withLead()
	if m.allBytes <= kit.RegisterBytes {
		m.addOrderedTiles(t.large, m.tall().Gt(t.usual.rows()))
	}
	m.addOrderedTiles(t.few, m.tall().Le(2*t.few.rows()))
	m.addOrderedTiles(t.usual)
}

func (m planner) addOrderedTiles(shape tileShape, when ...*formula.Formula) {
	m.Long = true
	if shape == selectionTuning.large {
		m.Long, when = false, append(when, m.K.Le(tileTuning.largeInner), m.placesAreShort())
	}
	p := m.add("matmul ordered tiles", append([]*formula.Formula{device.GPU, device.MaxBlock.Ge(shape.block)}, when...)...)
	if p == nil {
		return
	}
	p.Summary = "A block multiplies its rows by one tile of columns after another. Only sums that pass a row's bound are kept."
	run := min(m.run(), shape.width)
	p.SetBlock(shape.block)
	p.Const("RUN", run)
	p.Const("ACROSS", shape.across)
	p.Const("LANES", max(8, device.Warp*shape.across/shape.block))
	p.Const("HEIGHT", shape.height)
	p.Const("WIDTH", shape.width)
	tall, wide := p.Const("TALL", shape.rows()), p.Const("WIDE", shape.cols())
	room := device.MaxShared.Sub(m.boundsBytes(shape.rows()))
	step := p.Const("STEP", m.Knob(stepKnob, shape.step).AtMost(formula.Fit(room, m.stepBytes(tall, wide, run))))
	p.Const("LEFT_VECTOR", m.dividing(m.vector(m.Lefts.Slots()...), m.Lefts.runs(m.M, m.K)).AtMost(step, tall))
	p.Const("VECTOR", m.dividing(m.vector(m.Rights.Slots()...), m.Rights.runs(m.N, m.K)).AtMost(step))
	m.addQueues(p, tall, wide, shape.width, shape.threads/shape.block, nil)
	p.Require(step.Ge(2))
}

// addQueues completes a plan for a GPU, whose threads have so many sums in each of their rows.
func (m planner) addQueues(p *productPlan, tall, wide *formula.Formula, each, resident int64, shared *formula.Formula) {
	t := selectionTuning
	p.Const("EACH", each)
	p.Const("BATCH", min(each, t.batch))
	queue := p.ConstOrArg("QUEUE", m.Selection.Kept.AtLeast(t.leastQueue).AtMost(t.mostQueue))
	l := m.defineLists(p, 4, tall, wide, device.Units.Mul(resident), queue)
	l.grain = p.Const("GRAIN", 1)
	samples := formula.All(l.parts.Ge(t.sampledParts), m.tall().Ge(t.sampledRows), l.length.Eq(l.kept))
	sample := p.Let("sample", formula.Where(samples, l.span.Div(t.sample), 0))
	p.Const("PROBE", t.probe)
	p.Const("KEY_BITS", m.program.Order.Bits)
	for phase, when := range []*formula.Formula{sample.Gt(0), sample.Gt(0), formula.Number(1)} {
		args := append(slices.Clip(l.args), sample, plan.Counter("phase", int64(phase)))
		p.AddPass("select", formula.Where(when, l.blocks, 0), args...).Shared = shared
		l.addMerges(when, phase < 2)
	}
}
