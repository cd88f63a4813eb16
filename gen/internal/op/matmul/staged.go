package matmul

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

func (m planner) planStaged() {
	t := stagedTuning
	p := m.add("matmul staged", device.GPU, m.suitsWarps().Not(), m.M.AtLeast(m.N).Le(t.maxSide), m.K.Mul(m.N).Le(t.maxOperand))
	if p == nil {
		return
	}
	p.Summary = "A block moves whole products through shared memory. A thread, or a team of threads, works one out in registers."
	rows, bytes := kit.StagedOver(m.Variant, kit.HasOwnArray, m.mayOverwrite, true)
	slack := t.slack * int64(len(rows))
	staged := p.Const("STAGED", bytes.AtLeast(1))
	team, block := m.defineTeam(p, staged)
	most := p.Const("MOST", block.Div(team).AtMost(formula.Of(device.LeastShared-slack).Div(staged)).AtLeast(1))
	const aligned = kit.VectorBytes / kit.RegisterBytes // a multiple of so many products makes each tile start at a whole vector
	tile := p.Const("TILE", formula.Where(most.Gt(aligned), most.RoundDown(aligned), most))
	kit.Stage(m.Variant, p.Plan, rows)
	p.AddPass("staged", m.Items().CeilDiv(tile), m.Items())
	busy := tile.Mul(team).Ge(block.AtMost(device.Warp).Div(2))
	p.Require(team.Le(block.AtMost(t.maxTeam)), busy, staged.Add(slack).Le(device.MaxShared))
}

// mayOverwrite holds for operands, which are done with before any output is written, unless the rest of the body reads them.
func (m planner) mayOverwrite(_, input int) bool {
	return plan.Param(m.Program.Item, ir.Argument, input) == nil
}

// defineTeam lays DOWN by ACROSS threads over a staged product, each with HEIGHT by WIDTH sums.
func (m planner) defineTeam(p *productPlan, staged *formula.Formula) (team, block *formula.Formula) {
	t := stagedTuning
	quads := p.Const("QUADS", p.rows.CeilDiv(t.side).Mul(p.cols.CeilDiv(t.side)))
	fewer := formula.Where(staged.Le(p.rows.Mul(p.cols, t.threadBytes/t.side)), t.side/2, 1)
	side := p.Const("SIDE", formula.Where(staged.Le(quads.Mul(t.threadBytes)), t.side, fewer))

	rows, cols := p.rows.CeilDiv(t.largeSide), p.cols.CeilDiv(t.largeSide)
	large, down := quads.Gt(t.largeAbove), formula.Of(t.largeSide)
	across := formula.Where(rows.Mul(cols, m.allBytes).Gt(t.largeBytes), 2*t.largeSide, t.largeSide)
	if m.vector(m.Operands()...) > kit.VectorBytes/kit.RegisterBytes && m.allBytes <= kit.RegisterBytes {
		down, across = rows.CeilPow2(), cols.CeilPow2()
		large = large.Or(formula.All(quads.Gt(t.shortAbove), staged.Le(down.Mul(across, t.shortThreadBytes))))
	}
	large = p.Const("LARGE", large)
	down = p.Const("DOWN", formula.Where(large, down, p.rows.CeilDiv(side)))
	across = p.Const("ACROSS", formula.Where(large, across, p.cols.CeilDiv(side)))
	p.Const("GAP", formula.Where(large, across, 1))
	p.Const("HEIGHT", p.rows.CeilDiv(down))
	p.Const("WIDTH", p.cols.CeilDiv(across))
	team = down.Mul(across)
	return team, p.SetBlock(m.Knob(kit.BlockKnob, formula.Where(large, t.largeBlock, t.block)).AtLeast(team.CeilPow2()).AtMost(device.MaxBlock))
}
