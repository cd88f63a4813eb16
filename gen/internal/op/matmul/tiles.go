package matmul

import (
	"math"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// tall counts the rows that can share tiles.
func (m planner) tall() *formula.Formula {
	if m.Stacked {
		return m.Items().Mul(m.M)
	}
	return m.M
}

// tiles counts those of a size that cover all products.
func (m planner) tiles(tall, wide formula.Operand) *formula.Formula {
	each := m.tall().CeilDiv(tall).Mul(m.N.CeilDiv(wide))
	if m.Stacked {
		return each
	}
	return m.Items().Mul(each)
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

// placesAreShort is the condition that a place in an operand fits 32 bits.
func (m planner) placesAreShort() *formula.Formula {
	return m.tall().AtLeast(m.N).Le(formula.Of(int64(math.MaxUint32)).Div(m.K.AtLeast(1)))
}

// stepBytes is the shared memory that one step of the inner extent takes, in two padded slices of each operand.
func (m planner) stepBytes(tall, wide *formula.Formula, padding int64) *formula.Formula {
	lefts, rights := int64(len(m.Lefts)), int64(len(m.Rights))
	return tall.Mul(lefts).Add(wide.Mul(rights), (lefts+rights)*padding).Mul(2 * m.SumBytes)
}

func (m planner) planTiles() {
	t, tall := tileTuning, m.tall()
	if m.allBytes <= kit.RegisterBytes {
		enough := m.Items().Mul(m.M, m.N).Div(t.large.rows() * t.large.cols()).Mul(m.K.CeilDiv(t.large.toll)).Ge(device.Units)
		if p := m.addTiles(t.large.block, tall.Gt(t.large.rows()/2), m.N.Gt(t.large.cols()/2), enough, m.K.Le(t.largeInner), m.placesAreShort()); p != nil {
			m.defineTile(p, t.large, p.SetBlock(device.MaxBlock.AtMost(t.large.block)), t.large.across, t.large.step)
		}
	}
	if p := m.addTiles(t.short.block, tall.Le(t.shortRows), m.N.Gt(t.short.cols()/2)); p != nil {
		m.defineTile(p, t.short, p.SetBlock(device.MaxBlock.AtMost(t.short.block)), t.short.across, t.short.step)
	}
	if p := m.addTiles(t.narrow.block); p != nil {
		few := m.fewColumns()
		block := p.SetBlock(formula.Where(few, t.narrow.block, t.usual.block).AtMost(device.MaxBlock))
		// A tile is half as wide where the columns or the threads are too few for it.
		narrow := formula.Where(m.under(m.N, t.narrow.cols()/2), t.narrow.across/2, t.narrow.across)
		usual := formula.Where(m.under(m.N, t.usual.cols()/2).Or(block.Lt(t.usual.block)), t.usual.across/2, t.usual.across)
		step := formula.Where(formula.All(few, m.under(m.K, t.usual.step).Not()), t.narrow.step, t.usual.step)
		m.defineTile(p, t.usual, block, formula.Where(few, narrow, usual), step)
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

// defineTile completes a plan.
func (m planner) defineTile(p *productPlan, shape tileShape, block *formula.Formula, threadsAcross, step formula.Operand) {
	t, pr := tileTuning, m.product
	pr.Long = shape != t.large
	p.Data = pr
	across, height, width := p.Const("ACROSS", threadsAcross), p.Const("HEIGHT", shape.height), p.Const("WIDTH", shape.width)
	tall, wide := p.Const("TALL", block.Div(across).Mul(height)), p.Const("WIDE", across.Mul(width))
	slice := p.Const("STEP", m.Knob(stepKnob, step).AtMost(formula.Fit(device.MaxShared, m.stepBytes(tall, wide, t.run))))
	if len(m.Dots) > 1 {
		p.Require(slice.Ge(max(m.run(), 2)))
	}
	p.Const("BAND", t.band)
	slots := device.Units.Mul(formula.Of(shape.threads).Div(block).AtMost(t.maxBlocks))
	s := m.schedule(p, tiling{
		count: m.tiles(tall, wide), slots: slots, tall: tall, wide: wide,
		step: stepKnob.Max, toll: shape.toll, room: device.ScratchLimit, queued: true,
	})
	p.NeedScratch(s.pending.Mul(m.partialBytes()))
	p.AddPass("tiles", s.works, s.args()...)
	m.addFinish(p, s, block)
}
