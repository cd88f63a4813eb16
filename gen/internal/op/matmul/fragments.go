package matmul

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

const square = 16 // the side of the sums that two instructions work out

// planFragments is planStaged for tensor cores. Items that stack are left to tiles, which read their right operand once.
func (t tensorPlanner) planFragments() {
	tuning, side, narrow := fragmentTuning, t.M.AtLeast(t.N), t.allBytes <= kit.RegisterBytes
	switch {
	case t.allBytes > 2*kit.RegisterBytes || t.Stacked:
	case !t.fixed():
		if narrow {
			t.addFragments(tuning.squares, side.Gt(square*tuning.varying[0]), side.Le(square*tuning.squares[0]), t.M.AtMost(t.N).Gt(0))
		}
		t.addFragments(tuning.varying, side.Le(stagedTuning.maxSide), t.M.AtMost(t.N).Gt(0))
	default:
		most := map[bool][2]int64{true: tuning.squares, false: tuning.wide}[narrow]
		t.addFragments(most, side.Le(stagedTuning.maxSide), t.M.AtMost(t.N).Ge(tuning.minSide))
	}
}

func (t tensorPlanner) addFragments(most [2]int64, when ...*formula.Formula) {
	tuning := fragmentTuning
	rows, bytes := kit.StagedOver(t.Variant, kit.HasOwnArray, t.mayOverwrite, false)
	slack := stagedTuning.slack * int64(len(rows))
	p := t.start("matmul fragments", append(when, device.MMA, t.suitsWarps().Not(), t.K.Le(tuning.maxInner), bytes.Le(warpTuning.ringBytes-slack))...)
	if p == nil {
		return
	}
	p.Summary = "A block moves whole products through shared memory. Warps gather their fragments, and multiply on tensor cores."
	// share gives an extent to as few warps as can hold it.
	share := func(warps, each string, extent *formula.Formula, most int64) (_, _ *formula.Formula) {
		count := p.ConstOrArg(warps, extent.CeilDiv(square*most))
		if t.varies(extent) {
			return count, p.Const(each, most)
		}
		return count, p.Const(each, extent.CeilDiv(count.Mul(square)))
	}
	down, strips := share("DOWN", "STRIPS", t.M, most[0])
	across, pairs := share("ACROSS", "PAIRS", t.N, most[1])
	p.Const("HEIGHT", strips.Mul(pairs, 2))
	p.Const("WIDTH", 4)
	team := down.Mul(across).AtLeast(1)
	tile := p.ConstOrArg("TILE", formula.Of(tuning.warps).Div(team).AtMost(formula.Of(tuning.stagedBytes).Div(bytes.AtLeast(1))).AtLeast(1))
	if t.fixed() {
		p.SetBlock(tile.Mul(team, device.Warp))
	} else {
		p.SetBlock(tuning.warps * device.Warp)
	}
	kit.Stage(t.Variant, p.Plan, rows)
	p.AddPass("fragments", t.Items().CeilDiv(tile), t.Items()).Shared = tile.Mul(bytes).Add(slack)
}
