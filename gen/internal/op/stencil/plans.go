package stencil

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// A tileShape has, for ranks 1 to 3, a block's threads and the most items that each takes along the slowest axis.
type tileShape struct {
	block, run [3]int64
	longRun    [3]int64 // if not 0, the run for windows of more than tuning.longWords, which share more of each other
	width      [3]int64 // the most threads along a row; in rank 1 all are
	across     int64    // the neighbouring items that each of those takes
}

var tuning = struct {
	tiles []tileShape // the smaller is for when the halos of the usual one do not fit
	// An image of fewer columns or rows than these would leave most of the usual tile empty.
	narrow, flat         tileShape
	narrowCols, flatRows int64
	// Windows of up to patchWords can be in registers. Above largeWords those would hold only two usual blocks.
	patchWords, largeWords, largeBlock int64
	longWords                          int64
	code, minBlock                     int64 // the most cost of all copies of the body, and the fewest threads, of a tile
	sorted                             int64 // the most elements that all copies sort in registers, which would else spill
	openPixel                          int64 // the elements that an item is taken to have, where a size leaves them open

	lineBlock                int64
	stretch, summedStretch   int64 // the items of a row that a lone thread takes; few keep a sum short
	blocksPerUnit            int64 // so many fill a device
	stretchesEach, maxBlocks int64 // there are more where a block would take more stretches than this
}{
	tiles: []tileShape{
		{block: [3]int64{256, 256, 512}, run: [3]int64{16, 16, 8}, width: [3]int64{0, 128, 64}, across: 1}, // a squatter tile has less halo
		{block: [3]int64{256, 256, 256}, run: [3]int64{4, 4, 4}, width: [3]int64{0, 128, 32}, across: 1},
	},
	narrow:     tileShape{block: [3]int64{1: 256}, run: [3]int64{1: 16}, width: [3]int64{1: 16}, across: 1},
	flat:       tileShape{block: [3]int64{1: 256}, run: [3]int64{1: 8}, width: [3]int64{1: 256}, across: 1},
	narrowCols: 96, flatRows: 25,
	patchWords: 100, largeWords: 64, largeBlock: 128, longWords: 25,
	code: 64 * kit.HeavyBody, minBlock: 16, sorted: 160, openPixel: 4,
	lineBlock: 64, stretch: 4096, summedStretch: 128, blocksPerUnit: 32, stretchesEach: 64, maxBlocks: 16384,
}

// patchesFit is the condition under which the windows can be in registers.
func patchesFit(v *plan.Variant, g grid) *formula.Formula {
	for _, w := range g.Windows {
		work := v.Program.Work()
		if memory := plan.Param(work, ir.Argument, w.Slot); g.Rank == 1 || !ir.IndexedStatically(work, memory) {
			return formula.Number(0)
		}
	}
	return patchWords(v, g).Le(tuning.patchWords)
}

// patchWords counts the registers that hold one item's windows.
func patchWords(v *plan.Variant, g grid) *formula.Formula {
	var lengths []*formula.Formula
	for _, w := range g.Windows {
		arg := v.Kernel.Args[w.Slot]
		lengths = append(lengths, v.Length(arg).Mul(max(1, v.Stored(arg).Bytes/kit.RegisterBytes)))
	}
	return plan.Sum(lengths)
}

// partialBytes is what each block leaves for the pass that finishes a reduction.
func partialBytes(program *ir.Program) int64 {
	if program.Levels == nil {
		return 0
	}
	return kit.PaddedStateBytes(program.Levels[0])
}

func planLines(v *plan.Variant, p *plan.Plan, g grid) {
	p.Summary = "A block takes stretches of rows. Windows lie in the grid itself, but those over an edge are gathered in scratch memory."
	p.Data = g
	var frames []*formula.Formula
	for _, w := range g.Windows {
		frames = append(frames, v.Bytes(v.Kernel.Args[w.Slot]).RoundUp(kit.Alignment))
	}
	extents, partial, stretch, threads := kit.LetGrid(v, p), partialBytes(v.Program), tuning.stretch, tuning.lineBlock
	if partial > 0 {
		stretch = tuning.summedStretch
	}
	if kit.InOrder(v.Program) {
		threads = 1
	}
	frame := p.Const("FRAME", plan.Sum(frames).AtLeast(kit.Alignment))
	p.Const("PARTIAL", partial)
	block := p.SetBlock(formula.Where(device.CPU, 1, device.MaxBlock.AtMost(threads, formula.Fit(device.ScratchLimit, frame))))
	tile := p.Const("TILE", formula.Where(block.Gt(1), block, stretch))
	scratch := frame.Mul(block).Add(partial)

	stretches := p.Let("stretches", extents.Tiles(1, 1, tile))
	wanted := device.Units.Mul(tuning.blocksPerUnit).AtLeast(stretches.Div(tuning.stretchesEach).AtMost(tuning.maxBlocks))
	most := p.Let("most", wanted.AtMost(device.ScratchLimit.Div(scratch).AtLeast(1)))
	each := p.Let("each", stretches.CeilDiv(most).AtLeast(1))
	count := p.Let("count", stretches.CeilDiv(each))
	p.NeedScratch(count.Mul(scratch))
	p.AddPass("lines", count, extents.Planes, extents.Rows, extents.Cols, stretches, each, count)
	if partial > 0 {
		kit.AddFinish(p, 1, count)
	}
}

func planHalos(v *plan.Variant, p *plan.Plan, g grid, shape tileShape) {
	p.Summary = "A block loads a tile with its halo into shared memory. A thread takes a run of items along the slowest axis, " +
		"so that their windows share registers."
	p.Data = g
	// A branch after each item would keep their work from overlapping. Running an item twice must change nothing.
	if !v.Kernel.NoChecks && !slices.ContainsFunc(v.Kernel.Args, func(arg spec.Arg) bool { return arg.Contended() || kit.IsItemInput(arg) }) {
		p.Program = p.Program.WithHasty()
	}
	extents := kit.LetGrid(v, p)
	block, unroll := defineThreads(v, p, g, shape)
	width, height, depth := defineTile(p, g.Rank, block, unroll, shape)
	var sizes []*formula.Formula
	for _, w := range g.Windows {
		bytes := v.Stored(v.Kernel.Args[w.Slot]).Bytes
		// The halo on the left is whole vectors, so that rows start at aligned addresses.
		left := p.Const(fmt.Sprint("LEFT_", w.Slot), w.Extents[2].Div(2).RoundUp(kit.VectorBytes/bytes))
		pitch := p.Const(fmt.Sprint("PITCH_", w.Slot), width.Add(left.Mul(2)).Mul(w.Pixel))
		rows := p.Const(fmt.Sprint("ROWS_", w.Slot), height.Add(w.Extents[1].RoundDown(2)))
		planes := p.Const(fmt.Sprint("PLANES_", w.Slot), depth.Add(w.Extents[0].RoundDown(2)))
		sizes = append(sizes, pitch.Mul(rows, planes, bytes))
		p.Spaces[w.Slot] = cprint.Shared
		if g.Patched {
			p.Spaces[w.Slot] = cprint.Private
		}
	}
	count := p.Let("count", extents.Tiles(depth, height, width))
	p.AddPass("tiles", count, extents.Planes, extents.Rows, extents.Cols)
	if partial := partialBytes(v.Program); partial > 0 {
		sizes = append(sizes, block.Mul(kit.StateBytes(v.Program.Levels[0])))
		p.NeedScratch(count.Mul(partial))
		kit.AddFinish(p, 1, count)
	}
	p.Require(kit.WithinShared(plan.Sum(sizes)), block.Ge(tuning.minBlock))
}

// defineThreads settles a block's threads, and the items that each takes: fewer where one's windows are wider than a register.
func defineThreads(v *plan.Variant, p *plan.Plan, g grid, shape tileShape) (block, unroll *formula.Formula) {
	itemBytes := int64(0)
	for _, w := range g.Windows {
		pixel, known := w.Pixel.Constant()
		if !known {
			pixel = tuning.openPixel
		}
		itemBytes += v.Stored(v.Kernel.Args[w.Slot]).Bytes * pixel
	}
	threads, run := formula.Of(shape.block[g.Rank-1]), formula.Of(shape.run[g.Rank-1])
	if long := shape.longRun[g.Rank-1]; long > 0 {
		run = formula.Where(patchWords(v, g).Gt(tuning.longWords), long, run)
	}
	if g.Patched {
		if large := p.Const("LARGE", patchWords(v, g).Gt(tuning.largeWords)); g.Rank < 3 {
			threads = formula.Where(large, tuning.largeBlock, threads)
		}
	}
	usual := mostCopies(v).AtMost(run.Mul(kit.RegisterBytes).Div(max(itemBytes, kit.RegisterBytes))).FloorPow2()
	return p.SetBlock(kit.Block(v, threads)), p.Const("UNROLL", v.Knob(kit.UnrollKnob, usual))
}

// mostCopies bounds how often a thread's code repeats the body.
func mostCopies(v *plan.Variant) *formula.Formula {
	copies := formula.Of(tuning.code).Div(ir.OpenCost(v.Program.Work()))
	ir.Walk(v.Program.Work().Body, func(s ir.Stmt) {
		if sort, ok := s.(*ir.Sort); ok && !sort.Var.Memory {
			length := sort.Var.Of.Len.AtLeast(1)
			copies = copies.AtMost(formula.Where(length.Le(cprint.LongestNetwork), formula.Of(tuning.sorted).Div(length), tuning.sorted))
		}
	})
	return copies
}

// defineTile lays a block's threads over the faster axes, and each one's items along the slowest.
func defineTile(p *plan.Plan, rank int, block, unroll *formula.Formula, shape tileShape) (width, height, depth *formula.Formula) {
	if rank == 1 {
		return p.Const("WIDTH", block.Mul(unroll)), p.Const("HEIGHT", 1), p.Const("DEPTH", 1)
	}
	threads := block.AtMost(shape.width[rank-1])
	width = p.Const("WIDTH", threads.Mul(shape.across))
	if rank == 2 {
		return width, p.Const("HEIGHT", block.Div(threads).Mul(unroll)), p.Const("DEPTH", 1)
	}
	return width, p.Const("HEIGHT", block.Div(threads)), p.Const("DEPTH", unroll)
}
