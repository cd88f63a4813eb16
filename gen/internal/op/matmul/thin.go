package matmul

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// planThin serves products in which the held side's outer extent, few, is so
// small that the time goes in reading the streamed one, whose operands must all lie one way.
func (m planner) planThin(streamed, held operands, long, few *formula.Formula) {
	t, narrow := thinTuning, streamed[0].AlongInner
	if !streamed.lie(narrow) {
		return
	}
	m.Streamed, m.Held = streamed, held
	template, most := "matmul flat", t.flatFew
	// The dots share a block's memory for a vector of sums from each thread.
	longest, runs := kit.FloorPow2(m.vector(streamed.Slots()...)/int64(len(m.Dots))), streamed.runs(long, m.K)
	if narrow {
		template, most, longest = "matmul narrow", t.narrowFew, m.vector(m.Operands()...)
	}
	when := few.Le(most)
	if m.varies(few) {
		when, few = few.Eq(1), formula.Number(1)
	}
	if m.Stacked && held[0].Side == "left" {
		when = formula.All(when, m.Items().Mul(few).Le(most))
	}
	if held[0].Side == "right" && narrow && held.lie(false) && !m.varies(m.M) && longest > kit.VectorBytes/kit.RegisterBytes {
		when = formula.All(when, formula.All(few.Eq(most), m.tall().Ge(t.tileRows), m.fewColumns()).Not())
	}
	m.eachAlignment(longest, runs, func(m planner) {
		p := m.add(template, device.GPU, when)
		if p == nil {
			return
		}
		outer := p.cols
		if streamed[0].Side == "left" {
			outer = p.rows
		}
		few, block := p.Const("FEW", few), p.SetBlock(kit.Block(m.Variant, t.block).AtMost(t.maxBlock))
		m.boundThinRegisters(p, block, few, narrow)
		if narrow {
			m.streamAlong(p, block, m.dividing(longest, runs), long, outer, few)
		} else {
			m.streamDown(p, block, m.dividing(longest, runs), outer, few, m.varies(long))
		}
	})
}

// boundThinRegisters names a number of blocks. Without one, NVIDIA's compiler saves registers by spreading the loads out.
func (m planner) boundThinRegisters(p *productPlan, block, few *formula.Formula, narrow bool) {
	t, bytes := thinTuning, few.Mul(m.allBytes)
	threads := formula.Of(t.residentThreads / 4)
	if m.program.Cost() <= kit.HeavyBody && !kit.HasRecords(m.Variant, kit.IsArray) {
		if threads = formula.Where(bytes.Le(t.leanBytes), t.residentThreads, t.residentThreads/2); !narrow && len(m.Streamed.Slots()) == 1 {
			threads = formula.Where(bytes.Le(kit.RegisterBytes), t.loneThreads, threads)
		}
	}
	p.Const("RESIDENT", threads.Div(block).AtLeast(1).AtMost(t.blocksPerUnit))
}

func (m planner) streamAlong(p *productPlan, block, vector, long, outer, few *formula.Formula) {
	t := thinTuning
	p.Summary = "One operand is thin. A team of threads streams along the inner extent of the other."
	vector = p.Const("VECTOR", vector)
	crowded := formula.All(vector.Gt(t.crowdedAbove), few.Mul(len(m.Dots)).Gt(1))
	unroll := p.Const("UNROLL", m.Knob(kit.UnrollKnob, formula.Where(crowded, t.narrowUnroll/2, t.narrowUnroll)))
	// Lines that share their loads of the held operand have many sums to join, which a smaller team does less often.
	shares := formula.All(few.Gt(1).Or(vector.Eq(1)), m.under(long, t.sharedAbove).Not(), formula.Of(m.allBytes).Le(2*kit.RegisterBytes))
	lines := p.Const("LINES", formula.Where(shares, t.lines, 1))
	team := p.ConstOrArg("TEAM", formula.Where(lines.Gt(1), block.AtMost(t.sharingTeam), block).AtMost(formula.Fit(p.inner.Div(vector), unroll)))
	teams := m.Items().Mul(outer.CeilDiv(lines))
	m.addSplit(p, split{"narrow", block, teams.CeilDiv(block.Div(team)), team.Mul(vector, unroll), formula.Of(t.blocksPerUnit)})
}

func (m planner) streamDown(p *productPlan, block, vector, outer, few *formula.Formula, varies bool) {
	t := thinTuning
	p.Summary = "One operand is thin. A block streams down a strip of the other."
	vector = p.Const("VECTOR", vector.AtMost(formula.Fit(t.sums, few.Mul(len(m.Dots)))))
	unroll := p.Const("UNROLL", m.Knob(kit.UnrollKnob, formula.Where(few.Gt(t.crowdedAbove), t.flatUnroll/2, t.flatUnroll)))
	threads := block.AtMost(t.across, outer.Div(vector).CeilPow2())
	if varies {
		threads = block.AtMost(formula.Where(vector.Gt(1), t.across, t.varyingAcross))
	}
	across := p.Const("ACROSS", threads)
	m.addSplit(p, split{"flat", block, m.Items().Mul(outer.CeilDiv(across.Mul(vector))), block.Div(across).Mul(unroll), formula.Of(t.blocksPerUnit)})
}
