package matmul

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// entryLayout is that of the template's kg_entry, given the bytes of its column.
func (m planner) entryLayout(column int64) (bytes, alignment int64) {
	bytes, alignment = column+m.keyWords()*kit.RegisterBytes, column
	for _, d := range m.Selection.Carried {
		size := m.program.Levels[d.Level].State.Bytes
		bytes, alignment = (bytes+size-1)/size*size+size, max(alignment, size)
	}
	bytes = (bytes + alignment - 1) / alignment * alignment
	return bytes, min(bytes&-bytes, kit.VectorBytes)
}

// boundsBytes is the shared memory that "open lists" declares for some rows.
func (m planner) boundsBytes(rows int64) int64 {
	bytes, _ := m.entryLayout(kit.RegisterBytes)
	return rows*(bytes+2*kit.RegisterBytes) + 4*kit.VectorBytes
}

func (m planner) keyWords() int64 { return (m.program.Order.Bits + 31) / 32 }

// lists are what the parts of all rows, or lines, keep in scratch memory. A part has up to span tiles.
type lists struct {
	p                                *productPlan
	items, parts, length, spare      plan.Value
	lines, kept, span, blocks, grain *formula.Formula
	args                             []plan.Value // what "locate part" needs
}

// defineLists cuts the rows into as many parts as keep some slots busy.
func (m planner) defineLists(p *productPlan, column int64, tall, wide, slots, queue *formula.Formula) lists {
	t := selectionTuning
	bytes, alignment := m.entryLayout(column)
	p.Const("COLUMN_BYTES", column)
	p.Const("KEY_WORDS", m.keyWords())
	p.Const("ENTRY_ALIGNMENT", alignment)
	p.Const("FAN", t.fan)
	l := lists{p: p, items: m.Items(), lines: m.Items().Mul(p.rows), kept: p.ConstOrArg("KEPT", m.Selection.Kept)}
	for _, slot := range kit.SlotsOf(m.Kernel, isOutput) {
		p.Elements[slot] = "@_at[m * KEPT + place]"
	}
	kept, tiles := l.kept.AtLeast(1), p.Let("breadth", p.cols.CeilDiv(wide).AtLeast(1))
	down := p.Let("down", m.tiles(tall, m.N.AtLeast(1)))
	most := tiles.Div(kept.CeilDiv(wide)).AtMost(device.ScratchLimit.Div(l.lines.AtLeast(1)).Div(kept.Mul(4).Add(queue, 1).Mul(bytes)))
	cuts := formula.Cuts(down, slots, tiles.Add(t.tollTiles), t.tollTiles, most)
	l.parts = p.Let("parts", formula.Where(kept.Div(t.sortsAbove).Gt(p.cols.Div(kept)), tiles, cuts))
	l.span, l.blocks = tiles.CeilDiv(l.parts), down.Mul(l.parts)
	l.length = p.Let("length", kept.AtMost(l.span.Mul(wide)))
	l.spare = p.Let("spare", l.lines.Mul(l.parts.Mul(l.length).Add(formula.Where(l.parts.Gt(t.fan), kept, 0))))
	entries := l.spare.Mul(2)
	if p.Defines("EACH") {
		entries = entries.Add(l.lines.Mul(l.parts.Mul(queue).Add(1)))
	}
	p.NeedScratch(entries.Mul(bytes))
	l.args = []plan.Value{l.items, p.Let("rows", m.tall()), tiles, p.Let("cycle", l.span.CeilPow2()), l.parts, l.length, l.spare}
	return l
}

// addMerges adds the passes that give the outputs or else the seeds, for when a condition holds. They follow "locate lists".
func (l lists) addMerges(when *formula.Formula, forSeeds bool) {
	merges, seeds := selectionTuning.merges, int64(0)
	if forSeeds {
		merges, seeds = 1, 1
	}
	fan, runs, run := selectionTuning.fan, l.parts.Formula, l.length.Formula
	add := func(name string, when, entries *formula.Formula, counters ...plan.Value) {
		blocks := formula.Where(when, entries.CeilDiv(l.grain.Mul(l.p.Passes[0].Block)), 0)
		l.p.AddPass(name, blocks, append([]plan.Value{l.items, l.parts, l.length, l.spare}, counters...)...)
	}
	when = formula.All(when, l.kept.Gt(0))
	for merge, joined := int64(0), fan; merge < merges; merge, joined = merge+1, joined*fan {
		add("merge", formula.All(when, l.parts.Gt(joined)), l.lines.Mul(runs.RoundUp(fan), run), plan.Counter("merges", merge))
		runs, run = l.parts.CeilDiv(joined), l.length.Mul(joined).AtMost(l.kept)
	}
	add("finish", when, l.lines.Mul(runs.AtLeast(fan), l.kept).AtMost(l.spare), plan.Counter("merges", merges), plan.Counter("seeds", seeds))
}
