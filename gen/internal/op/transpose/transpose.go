// Package transpose swaps the last two axes of a grid.
package transpose

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// Op is op: transpose.
var Op = plan.Op{
	Name:       "transpose",
	Transposes: true,
	Knobs:      []plan.Knob{kit.BlockKnob},
	TwinData:   func(v *plan.Variant) any { return transposition{Rank: len(v.Kernel.Shape)} },
	Check:      checkTranspose,
	Scattered:  func(v *plan.Variant, slot int) bool { return v.Kernel.Args[slot].PerItem() },
	TwinElement: func(_ *plan.Variant, _ *ir.Func, arg spec.Arg) string {
		if arg.Writes() {
			return "toTmp"
		}
		return "item"
	},
	Plan: planTranspose,
}

func checkTranspose(k *spec.Kernel, errs *diag.List) {
	kit.Forms{}.Check(k, errs)
	if len(*errs) == 0 && len(k.Shape) < 2 {
		errs.Addf(k.Op.Pos, "a transpose needs a shape of two extents, or of three for many matrices")
	}
}

// A transposition describes the operation to its templates.
type transposition struct {
	Rank   int
	Inputs []int // the arguments that are in the order of the shape
}

var tuning = struct {
	block int64
	// A square tile's side is so many vectors, but no more elements than side while that leaves minVectors.
	vectors, minVectors, side int64
	unroll                    int64 // the vectors of it that a thread moves
	band                      int64 // the tiles that go down before any goes across, as long runs matter more to writes than to reads
	// A slab has as many items as fill slabBytes, within these bounds.
	slabBytes, minArea, maxArea int64
	// It starts from so many columns, or from the second number if its area is less than the first squared.
	slabSide, smallSlabSide int64
	loopSide, cpuLoopSide   int64 // of a tile that stays in the cache
}{
	block: 256, vectors: 16, minVectors: 8, side: 64, unroll: 2, band: 1024,
	slabBytes: 16 << 10, minArea: 64, maxArea: 4096, slabSide: 32, smallSlabSide: 8, loopSide: 16, cpuLoopSide: 64,
}

func planTranspose(v *plan.Variant) {
	fits, t := kit.FrameFits(v), transposition{Rank: len(v.Kernel.Shape)}
	var sizes []*formula.Formula
	for slot, arg := range v.Kernel.Args {
		if arg.PerItem() && !arg.Writes() && plan.Uses(v.Program, ir.Argument, slot) {
			t.Inputs, sizes = append(t.Inputs, slot), append(sizes, v.Bytes(arg))
		}
	}
	add := func(template, input string, when ...*formula.Formula) *plan.Plan {
		p := v.AddPlan(template, v.Program, append(when, fits)...)
		if p != nil {
			p.Data = t
			for _, slot := range t.Inputs {
				p.Elements[slot] = input
			}
		}
		return p
	}
	// A body that is long or has arrays gains nothing from vectors.
	if !slices.ContainsFunc(v.Kernel.Args, kit.Bulky(v)) && v.Program.Cost() <= kit.HeavyBody {
		vector := kit.VectorOf(v, spec.Arg.PerItem)
		side := min(tuning.vectors*vector, max(tuning.side, tuning.minVectors*vector))
		wide := v.Extent(t.Rank - 2).AtMost(v.Extent(t.Rank - 1)).Gt(side / 2)
		if p := add("transpose tiles", "@_tile[KG_SKEWED(y, x, PITCH_#)]", device.GPU, device.MaxBlock.Ge(device.Warp), wide); p != nil {
			planSquares(v, p, t, vector, side)
		}
	}
	if p := add("transpose slabs", "@_tile[((z * height + y) * pitch + x)%]", device.GPU); p != nil {
		planSlabs(v, p, t, plan.Sum(sizes).AtLeast(1))
	}
	if p := add("transpose loop", "@_buf[item%]"); p != nil {
		p.Summary = "A block takes a tile that fits the cache, in the order of the outputs."
		g := kit.LetGrid(v, p)
		p.SetBlock(formula.Where(device.CPU, 1, kit.Block(v, tuning.block)))
		side := p.Const("SIDE", formula.Where(device.CPU, tuning.cpuLoopSide, tuning.loopSide))
		p.AddPass("loop", g.Tiles(1, side, side), g.Planes, g.Rows, g.Cols)
	}
}

func planSquares(v *plan.Variant, p *plan.Plan, t transposition, vector, side int64) {
	p.Summary = "A square tile passes through skewed shared memory, and is read and written 16 bytes at a time."
	g, vectors := kit.LetGrid(v, p), side*side/vector
	p.Const("VECTOR", vector)
	p.Const("SIDE", side)
	block := p.SetBlock(kit.Block(v, vectors/tuning.unroll).AtMost(vectors))
	p.Const("UNROLL", formula.Of(vectors).Div(block))
	p.Const("BAND", tuning.band)
	shared := int64(0)
	for _, slot := range t.Inputs {
		bytes := v.Stored(v.Kernel.Args[slot]).Bytes
		pitch := side + max(1, kit.RegisterBytes/bytes)
		p.Const(fmt.Sprint("PITCH_", slot), pitch)
		shared += side * (pitch + 1) * bytes
	}
	p.AddPass("tiles", g.Tiles(1, side, side), g.Planes, g.Rows, g.Cols)
	p.Require(kit.WithinShared(formula.Of(shared)))
}

func planSlabs(v *plan.Variant, p *plan.Plan, t transposition, itemBytes *formula.Formula) {
	p.Summary = "A tile is cut to fit the matrices, however thin or small, and passes through shared memory."
	g := kit.LetGrid(v, p)
	p.SetBlock(kit.Block(v, tuning.block))
	area := p.Const("AREA", formula.Fit(tuning.slabBytes, itemBytes).AtMost(tuning.maxArea))
	side := p.Let("side", formula.Where(area.Ge(tuning.slabSide*tuning.slabSide), tuning.slabSide, tuning.smallSlabSide))
	height := p.Let("height", g.Rows.AtMost(formula.Fit(area, g.Cols.AtMost(side).AtLeast(1))).AtLeast(1))
	width := p.Let("width", g.Cols.AtMost(formula.Fit(area, height)).AtLeast(1))
	depth := p.Let("depth", formula.Where(formula.All(height.Eq(g.Rows), width.Eq(g.Cols)), area.Div(height.Mul(width)), 1))
	for _, slot := range t.Inputs {
		p.Spaces[slot] = cprint.Shared
	}
	p.AddPass("slabs", g.Tiles(depth, height, width), g.Planes, g.Rows, g.Cols, depth, height, width)
	p.Require(area.Ge(tuning.minArea))
}
