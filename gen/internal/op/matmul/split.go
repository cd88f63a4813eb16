package matmul

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// A split is a pass that has too few blocks to fill a GPU, unless the inner extent is cut into parts of whole steps.
type split struct {
	pass                string
	block, blocks, step *formula.Formula
	blocksPerUnit       *formula.Formula
}

func (m planner) addSplit(p *productPlan, s split, args ...plan.Value) {
	count := p.Let("count", s.blocks)
	outputs := m.Items().Mul(p.rows, p.cols)
	most := device.ScratchLimit.Div(outputs.AtLeast(1).Mul(m.partialBytes()))
	wanted := device.Units.Mul(s.blocksPerUnit).Div(count.AtLeast(1)).AtMost(most).AtLeast(1)
	span := p.Let("span", s.step.Mul(p.inner.CeilDiv(s.step.Mul(wanted)).AtLeast(splitTuning.minSteps)))
	parts := p.Let("parts", p.inner.CeilDiv(span))
	pending := p.Let("pending", formula.Where(parts.Gt(1), parts.Mul(outputs), 0))
	p.NeedScratch(pending.Mul(m.partialBytes()))
	p.AddPass(s.pass, count.Mul(parts), append(args, m.Items(), span, parts, pending)...)
	p.Const("EACH", 1)
	team := m.joiners(p, parts, s.block)
	p.AddPass("finish", formula.Where(parts.Gt(1), outputs.CeilDiv(s.block.Div(team)), 0), m.Items(), parts, pending, team)
}

// partialBytes is the scratch memory that one part of an output takes.
func (m planner) partialBytes() int64 { return m.SumBytes * int64(len(m.Dots)) }

// joiners counts the threads that join the parts of one output.
func (m planner) joiners(p *productPlan, parts plan.Value, block formula.Operand) plan.Value {
	return p.Let("joiners", formula.Fit(parts, splitTuning.partsPerThread).AtMost(block, splitTuning.maxJoiners))
}

// A tiling is some tiles, of which a device works on slots at a time.
type tiling struct {
	count, slots, tall, wide formula.Operand
	step, toll               int64 // a part is a multiple of step, and its sums' trip through memory takes as long as toll terms
	room                     *formula.Formula
	queued                   bool // whether a slot takes the next work when it is free, so that works can differ in length
}

// A schedule is the works of a launch. The tiles that would leave the last wave partly empty, the tail, are each cut
// into parts of span along the inner extent. The whole tiles run first, then every first part, then every second one.
type schedule struct {
	tiling
	rows, whole, tail, span, parts, pending, works plan.Value
}

func (m planner) schedule(p *productPlan, t tiling) schedule {
	s := schedule{tiling: t, rows: p.Let("rows", m.tall())}
	count, slots, size := p.Let("count", t.count), formula.Of(t.slots), formula.Of(t.tall).Mul(t.wide)
	s.tail = p.Let("tail", count.Mod(slots))
	most := p.inner.Div(t.toll / 2).AtMost(t.room.Div(s.tail.AtLeast(1).Mul(size, m.partialBytes())))
	var span *formula.Formula
	if t.queued {
		span = t.queuedSpan(p, s.tail, p.Let("most", most))
	} else {
		span = p.inner.CeilDiv(formula.Cuts(s.tail, slots, p.inner, t.toll, most))
	}
	s.span = p.Let("span", span.RoundUp(t.step))
	s.parts = p.Let("parts", p.inner.CeilDiv(s.span))
	s.whole = p.Let("whole", count.Sub(formula.Where(s.parts.Gt(1), s.tail, 0)))
	s.works = p.Let("works", count.Add(s.tail.Mul(s.parts.Sub(1))))
	s.pending = p.Let("pending", s.works.Sub(s.whole).Mul(size))
	return s
}

// queuedSpan cuts into equal parts, unless the last wave is too full for that to pay. Each tile then leaves a short rest to the idle slots.
func (t tiling) queuedSpan(p *productPlan, tail, most plan.Value) *formula.Formula {
	slots := formula.Of(t.slots)
	equalParts := p.Let("equalParts", formula.Cuts(tail, slots, p.inner, t.toll, most))
	rest := p.Let("rest", p.inner.Div(slots.CeilDiv(slots.Sub(tail))))
	pays := formula.All(equalParts.Eq(1), most.Gt(1), tail.Mul(2).Gt(slots), rest.Gt(2*t.toll))
	return formula.Where(pays, p.inner.Sub(rest), p.inner.CeilDiv(equalParts))
}

// args are what "locate work" and "partials" need.
func (s schedule) args() []plan.Value {
	return []plan.Value{s.rows, s.whole, s.tail, s.span, s.parts, s.pending}
}

// addFinish adds the pass that joins the parts of the tiles which were cut.
func (m planner) addFinish(p *productPlan, s schedule, block formula.Operand) {
	team := m.joiners(p, s.parts, block)
	blocks := formula.Of(s.tall).Mul(s.wide).CeilDiv(formula.Of(block).Div(team).Mul(p.Const("EACH", max(splitTuning.each/len(m.Dots), 1))))
	p.AddPass("finish", s.works.Sub(s.whole).Div(s.parts).Mul(blocks), s.rows, s.whole, s.parts, s.pending, team)
}
