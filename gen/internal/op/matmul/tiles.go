package matmul

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// tall counts the rows that can share tiles.
func (m planner) tall() *formula.Formula {
	if m.Stacked {
		return m.Items().Mul(m.M)
	}
	return m.M
}

// run is how many sums one access to shared memory moves.
func (m planner) run() int64 { return min(tileTuning.run, kit.VectorBytes/m.SumBytes) }

func (m planner) leftRuns() []*formula.Formula { return m.Lefts.runs(m.M, m.K) }

// rightRuns also has the rows of the output, which move in the same vectors.
func (m planner) rightRuns() []*formula.Formula {
	return append([]*formula.Formula{m.N}, m.Rights.runs(m.N, m.K)...)
}

func (m planner) leftVector() *formula.Formula {
	return m.dividing(min(m.run(), m.vector(m.Lefts.Slots()...)), m.leftRuns())
}

// fewColumns is the condition for narrow tiles. Their threads have registers for the
// many loads of the left operand only if it is one matrix, read in full vectors.
func (m planner) fewColumns() *formula.Formula {
	return formula.All(m.under(m.N, tileTuning.narrow.cols()), m.leftVector().Eq(m.run()*int64(len(m.Lefts)*len(m.Lefts.Slots()))))
}

func (s tileShape) rows() int64 { return s.block / s.across * s.height }
func (s tileShape) cols() int64 { return s.across * s.width }

func (m planner) planTiles() {
	t, tall := tileTuning, m.tall()
	if m.allBytes <= kit.RegisterBytes {
		enough := m.Items().Mul(m.M, m.N).Div(t.large.rows() * t.large.cols()).Ge(device.Units)
		if p := m.addTiles(t.large.block, tall.Gt(t.large.rows()/2), m.N.Gt(t.large.cols()/2), enough, m.K.Le(t.largeInner)); p != nil {
			block := p.SetBlock(device.MaxBlock.AtMost(t.large.block))
			tiles, rows := m.defineTile(p, t.large, block, t.large.across, t.large.step)
			p.AddPass("tiles", tiles, rows)
		}
	}
	if p := m.addTiles(t.short.block, tall.Le(t.shortRows), m.N.Gt(t.short.cols()/2)); p != nil {
		m.splitTiles(p, t.short, p.SetBlock(device.MaxBlock.AtMost(t.short.block)), t.short.across, t.short.step)
	}
	if p := m.addTiles(t.narrow.block); p != nil {
		few := m.fewColumns()
		block := p.SetBlock(formula.Where(few, t.narrow.block, t.usual.block).AtMost(device.MaxBlock))
		// A tile is half as wide where the columns or the threads are too few for it.
		narrow := formula.Where(m.under(m.N, t.narrow.cols()/2), t.narrow.across/2, t.narrow.across)
		usual := formula.Where(m.under(m.N, t.usual.cols()/2).Or(block.Lt(t.usual.block)), t.usual.across/2, t.usual.across)
		step := formula.Where(formula.All(few, m.under(m.K, t.usual.step).Not()), t.narrow.step, t.usual.step)
		m.splitTiles(p, t.usual, block, formula.Where(few, narrow, usual), step)
	}
}

// addTiles starts a plan for GPUs that allow so many threads in a block.
func (m planner) addTiles(threads int64, when ...*formula.Formula) *productPlan {
	p := m.add("matmul tiles", append([]*formula.Formula{device.GPU, device.MaxBlock.Ge(threads)}, when...)...)
	if p != nil {
		p.Summary = "A thread keeps a tile of sums in registers. Slices of both operands pass through shared memory, " +
			"and the next is loaded while one is multiplied."
		p.Const("RUN", m.run())
		p.Const("LEFT_VECTOR", m.leftVector())
		p.Const("VECTOR", m.dividing(min(m.run(), m.vector(m.Arrays...)), m.rightRuns()))
	}
	return p
}

// defineTile counts the tiles, and the rows that share them.
func (m planner) defineTile(p *productPlan, shape tileShape, block *formula.Formula, threadsAcross, step formula.Operand) (*formula.Formula, plan.Value) {
	across, height, width := p.Const("ACROSS", threadsAcross), p.Const("HEIGHT", shape.height), p.Const("WIDTH", shape.width)
	tall, wide := p.Const("TALL", block.Div(across).Mul(height)), p.Const("WIDE", across.Mul(width))
	lefts, rights := int64(len(m.Lefts)), int64(len(m.Rights))
	stepBytes := tall.Mul(lefts).Add(wide.Mul(rights), (lefts+rights)*tileTuning.run).Mul(2 * m.SumBytes) // of two padded slices of each operand
	slice := p.Const("STEP", m.Knob(stepKnob, step).AtMost(formula.Fit(device.MaxShared, stepBytes)))
	if len(m.Dots) > 1 {
		p.Require(slice.Ge(max(m.run(), 2)))
	}
	p.Const("BAND", tileTuning.band)
	products, height := m.Items().Formula, p.rows
	if m.Stacked {
		products, height = formula.Number(1), products.Mul(height)
	}
	rows := p.Let("rows", height)
	return products.Mul(rows.CeilDiv(tall), p.cols.CeilDiv(wide)), rows
}

// splitTiles finishes a plan that may give a tile only a part of the inner extent.
func (m planner) splitTiles(p *productPlan, shape tileShape, block *formula.Formula, across, step formula.Operand) {
	tiles, rows := m.defineTile(p, shape, block, across, step)
	pr := m.product
	pr.Split = true
	p.Data = pr
	perUnit := formula.Of(tileTuning.threadsPerUnit).Div(block).AtMost(tileTuning.blocksPerUnit)
	m.addSplit(p, split{"tiles", block, tiles, formula.Of(tileTuning.splitStep), perUnit}, rows)
}
