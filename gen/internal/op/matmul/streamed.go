package matmul

import (
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// planStreamed serves few rows times weights that have to be worked out, such as 4-bit ones. Scalar products or a trip
// through shared memory would cost more than reading them. Its two plans add in one order, wherever a view starts.
func (t tensorPlanner) planStreamed() {
	computed := slices.ContainsFunc(t.Factors, func(f factor) bool { return !f.IsLeft && !f.Copied })
	if !computed || !t.Sides().lie(true) || t.Left.Bytes > 4 {
		return
	}
	tuning, piece := streamedTuning, t.piece()
	when := []*formula.Formula{device.MMA, t.tall().Le(tuning.rows), t.N.Ge(tuning.minCols), t.K.IsMultipleOf(4 * piece)}
	for _, length := range distinct(t.Sides().runs(nil, t.K))[1:] {
		when = append(when, length.IsMultipleOf(piece))
	}
	when = append(when, t.K.AtLeast(t.N).Le(math.MaxInt32))
	t.Streamed, t.Left, t.Right = t.Rights, t.Right, t.Left
	t.findQuantized()
	for _, t.Aligned = range []bool{true, false} {
		aligned := formula.Number(1)
		if t.Aligned {
			aligned = t.startsAligned(t.Factors...)
		}
		p := t.start("matmul streamed", append(slices.Clip(when), aligned)...)
		if p == nil {
			continue
		}
		p.Summary = "Few rows. Warps stream the right operands, work them out in registers, and multiply on tensor cores."
		block := p.SetBlock(tuning.block)
		p.Const("PIECE", piece)
		p.Const("LINES", tuning.lines)
		blocks := t.tiles(tuning.rows, 8*tuning.lines)
		t.addSplit(p, split{"streamed", block, blocks, block.Div(8).Mul(piece), formula.Of(tuning.blocksPerUnit)}, p.Let("rows", t.tall()))
	}
}

// piece counts the neighbours that a thread takes: 16 bytes of the widest right matrix, but at least a chunk, and a word of a packed one.
func (t tensorPlanner) piece() int64 {
	piece := int64(2 * kit.VectorBytes)
	for _, o := range t.Rights {
		for _, x := range o.Matrices {
			if x.Plain() {
				piece = min(piece, kit.VectorBytes/t.Stored(t.Kernel.Args[x.Slot]).Bytes)
			}
		}
	}
	return max(piece, t.chunk(), 8)
}
