// Package stencil shows each point of a grid its neighbours.
package stencil

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// Op is op: stencil.
var Op = plan.Op{
	Name:      "stencil",
	Flow:      flow.Flow{Calls: flow.Reductions, Optional: true},
	Knobs:     []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	Twin:      "stencil twin",
	TwinData:  func(v *plan.Variant) any { return gridOf(v) },
	Check:     checkStencil,
	Scattered: func(v *plan.Variant, slot int) bool { return kit.IsWindow(v.Kernel.Args[slot]) },
	Plan:      planStencil,
}

func checkStencil(k *spec.Kernel, errs *diag.List) {
	kit.Forms{Window: true, Result: true}.Check(k, errs)
	if len(*errs) == 0 && !slices.ContainsFunc(k.Args, kit.IsWindow) {
		errs.Addf(k.Op.Pos, "a stencil needs an argument such as window [3][3]T; without one, use op: map")
	}
	for _, slot := range kit.SlotsOf(k, kit.IsWindow) {
		if arg := k.Args[slot]; k.Shape == nil && len(arg.Dims) > 1 {
			errs.Addf(arg.Pos, "a window of %d extents needs a shape of as many", len(arg.Dims))
		} else if len(arg.Dims) < len(k.Shape) {
			errs.Addf(arg.Pos, "the shape is %d-D and the window %d-D; they must agree, and an extent may be 1", len(k.Shape), len(arg.Dims))
		}
	}
}

// A grid describes a stencil to its templates, which always see planes, rows and columns.
type grid struct {
	Rank     int
	Boundary string
	Windows  []plan.Window
	Patched  bool // whether a thread copies its part of the tile to registers
}

func gridOf(v *plan.Variant) grid {
	return grid{Rank: max(1, len(v.Kernel.Shape)), Boundary: cmp.Or(v.Kernel.Boundary.Text, "clamp"), Windows: v.Windows()}
}

// refuseEven tries the open sizes together, each at its first few values and its last.
func refuseEven(v *plan.Variant, arg spec.Arg, extent *formula.Formula) {
	names := extent.Names()
	var findEven func(f *formula.Formula, rest []string) (int64, bool)
	findEven = func(f *formula.Formula, rest []string) (int64, bool) {
		if len(rest) == 0 {
			n, _ := f.Constant()
			return n, n%2 == 0
		}
		size, tries := v.Kernel.Size(rest[0]), max(2, int64(64>>len(names)))
		for i := range tries + 1 {
			value := min(size.Min+i, size.Max)
			if i == tries {
				value = size.Max
			}
			if n, found := findEven(f.Fold(map[string]int64{rest[0]: value}), rest[1:]); found {
				return n, true
			}
		}
		return 0, false
	}
	if n, found := findEven(extent, names); found && len(names) == 0 {
		v.Errorf(arg.Pos, "a window is centred on its item, so its extents are odd, not %d", n)
	} else if found {
		v.Errorf(arg.Pos, "a window's extents are odd, and %s can be %d; make the size a radius, as in [2*R+1]", extent, n)
	}
}

func planStencil(v *plan.Variant) {
	fits, g := kit.FrameFits(v), gridOf(v)
	for _, slot := range kit.SlotsOf(v.Kernel, kit.IsWindow) {
		for _, dim := range v.Kernel.Args[slot].Dims[:g.Rank] {
			refuseEven(v, v.Kernel.Args[slot], dim.Fold(v.Sizes))
		}
	}
	add := func(template, when string) *plan.Plan {
		p := v.AddPlan(template, v.Program, "%s", kit.Both(when, fits))
		if p != nil {
			p.Data = g
			kit.LetGrid(p, g.Rank)
			for _, slot := range kit.SlotsOf(v.Kernel, kit.HasOwnArray) {
				p.Elements[slot] = "@_buf[item%]"
			}
		}
		return p
	}
	// Tiles do not follow the order of the items.
	if !kit.InOrder(v.Program) {
		if p := add("stencil tiles", kit.Both("$cuda", patchesFit(v, g)).String()); p != nil {
			patched := g
			patched.Patched = true
			planHalos(v, p, patched, 16)
		}
		// The smaller tile is for when the halos of the usual one do not fit.
		for _, run := range []int64{16, 4} {
			if p := add("stencil tiles", "!$cpu"); p != nil {
				planHalos(v, p, g, run)
			}
		}
	}
	if p := add("stencil lines", "1"); p != nil {
		planLines(v, p, g)
	}
}

// patchesFit is the condition under which the windows can be in registers.
func patchesFit(v *plan.Variant, g grid) *formula.Formula {
	for _, w := range g.Windows {
		work := v.Program.Work()
		if memory := plan.Param(work, ir.Argument, w.Slot); g.Rank == 1 || !ir.IndexedStatically(work, memory) {
			return ir.Formula("0")
		}
	}
	return ir.Formula("%s <= 100", patchWords(v, g))
}

// patchWords counts the registers that hold one item's windows.
func patchWords(v *plan.Variant, g grid) *formula.Formula {
	var lengths []*formula.Formula
	for _, w := range g.Windows {
		lengths = append(lengths, ir.Formula("(%s) * %d", v.Length(v.Kernel.Args[w.Slot]), max(1, v.Stored(v.Kernel.Args[w.Slot]).Bytes/4)))
	}
	return plan.Sum(lengths)
}

// partialBytes is what each group leaves for the pass that finishes a reduction.
func partialBytes(program *ir.Program) int64 {
	if program.Levels == nil {
		return 0
	}
	return kit.PaddedStateBytes(program.Levels[0])
}

func planLines(v *plan.Variant, p *plan.Plan, g grid) {
	p.Summary = "A group takes stretches of rows. Windows lie in the grid itself, but those over an edge are gathered in scratch memory."
	var frames []*formula.Formula
	for _, w := range g.Windows {
		frames = append(frames, ir.Formula("ceildiv(%s, 8) * 8", v.Bytes(v.Kernel.Args[w.Slot])))
	}
	partial, stretch, block := partialBytes(v.Program), 4096, 64
	if partial > 0 {
		stretch = 128 // which keeps sums short
	}
	if kit.InOrder(v.Program) {
		block = 1
	}
	p.Define("FRAME", "max(8, %s)", plan.Sum(frames))
	p.Define("PARTIAL", "%d", partial)
	p.Define("BLOCK", "where($cpu, 1, min(%d, $maxBlock, floorpow2($scratchLimit / $FRAME)))", block)
	p.Define("TILE", "where($BLOCK > 1, $BLOCK, %d)", stretch)
	p.Let("stretches", "$planes * $rows * ceildiv($cols, $TILE)")
	p.Let("most", "min(max($units * 32, min($stretches / 64, 16384)), max(1, $scratchLimit / ($FRAME * $BLOCK + $PARTIAL)))")
	p.Let("each", "max(1, ceildiv($stretches, $most))")
	p.Let("count", "ceildiv($stretches, $each)")
	p.NeedScratch("$count * ($BLOCK * $FRAME + $PARTIAL)")
	p.AddPass("lines", "$BLOCK", "$count", "planes", "rows", "cols", "stretches", "each", "count")
	if partial > 0 {
		kit.AddFinish(p, "1")
	}
}

func planHalos(v *plan.Variant, p *plan.Plan, g grid, run int64) {
	p.Summary = "A group loads a tile with its halo into shared memory. A thread takes a run of items along the slowest axis, " +
		"so that their windows share registers."
	p.Data = g
	// A branch after each item would keep their work from overlapping. Running an item twice must change nothing.
	if !v.Kernel.NoChecks && !slices.ContainsFunc(v.Kernel.Args, func(arg spec.Arg) bool { return arg.Contended() || kit.IsItemInput(arg) }) {
		p.Program = v.Program.WithHasty()
	}
	widest := int64(0)
	for _, w := range g.Windows {
		pixel, known := w.Pixel.Constant()
		if !known {
			pixel = 4
		}
		widest += v.Stored(v.Kernel.Args[w.Slot]).Bytes * pixel
	}
	block, depth := "256", run
	if g.Patched {
		p.Define("LARGE", "%s > 64", patchWords(v, g))
		block = "where($LARGE, 128, 256)" // the registers would hold only two larger groups
	}
	if g.Rank == 3 && run > 4 {
		block, depth = "512", run/2 // a squatter tile has less halo
	}
	p.Define("BLOCK", "min(%s, $maxBlock)", v.Knob("block", "%s", block))
	p.Define("UNROLL", "%s", v.Knob("unroll", "floorpow2(min(%d, %d / (%s)))", min(depth, 4*depth/max(widest, 1)), 64*kit.HeavyBody, ir.OpenCost(v.Program.Work())))
	defineTile(p, g.Rank, run)
	var sizes []*formula.Formula
	for _, w := range g.Windows {
		bytes := v.Stored(v.Kernel.Args[w.Slot]).Bytes
		// The halo on the left is whole packs, so that rows start at aligned addresses.
		p.Define(fmt.Sprint("LEFT_", w.Slot), "ceildiv((%s) / 2, %d) * %[2]d", w.Extents[2], 16/bytes)
		p.Define(fmt.Sprint("PITCH_", w.Slot), "($WIDTH + 2 * $LEFT_%d) * (%s)", w.Slot, w.Pixel)
		p.Define(fmt.Sprint("ROWS_", w.Slot), "$HEIGHT + (%s) / 2 * 2", w.Extents[1])
		p.Define(fmt.Sprint("PLANES_", w.Slot), "$DEPTH + (%s) / 2 * 2", w.Extents[0])
		sizes = append(sizes, ir.Formula("$PITCH_%d * $ROWS_%[1]d * $PLANES_%[1]d * %d", w.Slot, bytes))
		p.Spaces[w.Slot] = cprint.Shared
		if g.Patched {
			p.Spaces[w.Slot] = cprint.Private
		}
	}
	p.Let("count", "ceildiv($planes, $DEPTH) * ceildiv($rows, $HEIGHT) * ceildiv($cols, $WIDTH)")
	p.AddPass("tiles", "$BLOCK", "$count", "planes", "rows", "cols")
	if partial := partialBytes(v.Program); partial > 0 {
		sizes = append(sizes, ir.Formula("$BLOCK * %d", kit.StateBytes(v.Program.Levels[0])))
		p.NeedScratch("$count * %d", partial)
		kit.AddFinish(p, "1")
	}
	p.Require("%s", kit.WithinShared(p, plan.Sum(sizes)))
	p.Require("$BLOCK >= 16")
}

// defineTile lays a group's threads over the faster axes, and each one's UNROLL items along the slowest.
func defineTile(p *plan.Plan, rank int, run int64) {
	width, height, depth := "$BLOCK * $UNROLL", "1", "1"
	switch rank {
	case 2:
		width, height = "min(128, $BLOCK)", "$BLOCK / $WIDTH * $UNROLL"
	case 3:
		width, height, depth = fmt.Sprintf("min(%d, $BLOCK)", 4*max(run, 8)), "$BLOCK / $WIDTH", "$UNROLL"
	}
	p.Define("WIDTH", "%s", width)
	p.Define("HEIGHT", "%s", height)
	p.Define("DEPTH", "%s", depth)
}
