package matmul

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

func (m matmulPlanner) planStaged() {
	p := m.add("matmul staged", "!$cpu && max(%s, %s) <= 64 && (%s) * (%[2]s) <= 4096", m.M, m.N, m.K)
	if p == nil {
		return
	}
	p.Summary = "A group moves whole products through shared memory. A thread, or a team of threads, works one out in registers."
	// The operands are done with before any output is written, unless the rest of the body reads them.
	rows, bytes := kit.StagedOver(m.Variant, kit.HasOwnArray, func(_, input int) bool {
		return plan.Param(m.Program.Item, ir.Argument, input) == nil
	})
	slack := 32 * len(rows) // to align and skew each
	p.Define("STAGED", "max(1, %s)", bytes)
	m.defineTeam(p)
	p.Define("MOST", "max(1, min($BLOCK / ($DOWN * $ACROSS), %d / $STAGED))", kit.LeastShared-slack)
	// A multiple of 4 products makes each tile start at a multiple of 16 bytes.
	p.Define("TILE", "where($MOST > 4, $MOST / 4 * 4, $MOST)")
	kit.DefinePitches(m.Variant, p, rows)
	p.Staged = rows
	p.AddPass("staged", "$BLOCK", "ceildiv($items, $TILE)", "items")
	p.Require("$DOWN * $ACROSS <= min($BLOCK, 256) && $TILE * $DOWN * $ACROSS >= min($BLOCK, 32) / 2 && $STAGED + %d <= $maxShared", slack)
}

// defineTeam lays DOWN by ACROSS threads over a staged product, each with HEIGHT by WIDTH sums.
func (m matmulPlanner) defineTeam(p *plan.Plan) {
	// A thread has 4 by 4 sums, or fewer where that would leave too few threads for the memory in use.
	p.Define("QUADS", "ceildiv($ROWS, 4) * ceildiv($COLS, 4)")
	p.Define("SIDE", "where($STAGED <= 256 * $QUADS, 4, where($STAGED <= 64 * $ROWS * $COLS, 2, 1))")
	// Shared memory cannot feed so few in a large product. There a thread has up to 8 by 8, in a team of full warps.
	large, down, across := "$QUADS > 64", "8", fmt.Sprintf("where(ceildiv($ROWS, 8) * ceildiv($COLS, 8) * %d > 200, 16, 8)", m.bytes)
	if m.pack(m.Operands()...) > 4 && m.bytes <= 4 { // short elements bring more work for each byte, so they get there sooner
		down, across = "ceilpow2(ceildiv($ROWS, 8))", "ceilpow2(ceildiv($COLS, 8))"
		large += fmt.Sprintf(" || $QUADS > 9 && $STAGED <= 320 * %s * %s", down, across)
	}
	p.Define("LARGE", "%s", large)
	p.Define("DOWN", "where($LARGE, %s, ceildiv($ROWS, $SIDE))", down)
	p.Define("ACROSS", "where($LARGE, %s, ceildiv($COLS, $SIDE))", across)
	p.Define("GAP", "where($LARGE, $ACROSS, 1)")
	p.Define("HEIGHT", "ceildiv($ROWS, $DOWN)")
	p.Define("WIDTH", "ceildiv($COLS, $ACROSS)")
	p.Define("BLOCK", "min($maxBlock, max(%s, ceilpow2($DOWN * $ACROSS)))", m.Knob("block", "where($LARGE, 64, 128)"))
}
