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
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// Op is op: transpose.
var Op = plan.Op{
	Name:       "transpose",
	Transposes: true,
	Knobs:      []plan.Knob{kit.BlockKnob},
	Twin:       "transpose twin",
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

func planTranspose(v *plan.Variant) {
	fits, t := kit.FrameFits(v), transposition{Rank: len(v.Kernel.Shape)}
	var sizes []*formula.Formula
	for slot, arg := range v.Kernel.Args {
		if arg.PerItem() && !arg.Writes() && plan.Uses(v.Program, ir.Argument, slot) {
			t.Inputs, sizes = append(t.Inputs, slot), append(sizes, v.Bytes(arg))
		}
	}
	bytes := ir.Formula("max(1, %s)", plan.Sum(sizes))
	add := func(template, when, input string) *plan.Plan {
		p := v.AddPlan(template, v.Program, "%s", kit.Both(when, fits))
		if p != nil {
			p.Data = t
			kit.LetGrid(p, t.Rank)
			for _, slot := range t.Inputs {
				p.Elements[slot] = input
			}
		}
		return p
	}
	// A body that is long or has arrays gains nothing from packs.
	if !slices.ContainsFunc(v.Kernel.Args, kit.HasOwnArray) && v.Program.Cost() <= kit.HeavyBody {
		pack := kit.PackOf(v, spec.Arg.PerItem)
		side := min(16*pack, max(64, 8*pack))
		wide := fmt.Sprintf("!$cpu && $maxBlock >= 32 && min($extent%d, $extent%d) > %d", t.Rank-2, t.Rank-1, side/2)
		if p := add("transpose tiles", wide, "@_tile[KG_SKEWED(y, x, PITCH_#)]"); p != nil {
			planSquares(v, p, t, pack, side)
		}
	}
	if p := add("transpose slabs", "!$cpu", "@_tile[((z * height + y) * pitch + x)%]"); p != nil {
		p.Summary = "A tile is cut to fit the matrices, however thin or small, and passes through shared memory."
		p.Define("BLOCK", "min(%s, $maxBlock)", v.Knob("block", "256"))
		p.Define("AREA", "min(4096, floorpow2(16384 / (%s)))", bytes)
		p.Let("side", "where($AREA >= 1024, 32, 8)")
		p.Let("height", "max(1, min($rows, floorpow2($AREA / max(1, min($cols, $side)))))")
		p.Let("width", "max(1, min($cols, floorpow2($AREA / $height)))")
		p.Let("depth", "where($height == $rows && $width == $cols, $AREA / ($height * $width), 1)")
		for _, slot := range t.Inputs {
			p.Spaces[slot] = cprint.Shared
		}
		p.AddPass("slabs", "$BLOCK", "ceildiv($planes, $depth) * ceildiv($rows, $height) * ceildiv($cols, $width)",
			"planes", "rows", "cols", "depth", "height", "width")
		p.Require("$AREA >= 64")
	}
	if p := add("transpose loop", "1", "@_buf[item%]"); p != nil {
		p.Summary = "A group takes a tile that fits the cache, in the order of the outputs."
		p.Define("BLOCK", "where($cpu, 1, min(%s, $maxBlock))", v.Knob("block", "256"))
		p.Define("SIDE", "where($cpu, 64, 16)")
		p.AddPass("loop", "$BLOCK", "$planes * ceildiv($rows, $SIDE) * ceildiv($cols, $SIDE)", "planes", "rows", "cols")
	}
}

func planSquares(v *plan.Variant, p *plan.Plan, t transposition, pack, side int64) {
	p.Summary = "A square tile passes through skewed shared memory, and is read and written 16 bytes at a time."
	p.Define("PACK", "%d", pack)
	p.Define("SIDE", "%d", side)
	p.Define("BLOCK", "min(%s, $maxBlock, $SIDE * $SIDE / $PACK)", v.Knob("block", "%d", side*side/pack/2))
	p.Define("UNROLL", "$SIDE * $SIDE / $PACK / $BLOCK")
	// Long runs matter more to writes than to reads.
	p.Define("BAND", "1024")
	var sizes []*formula.Formula
	for _, slot := range t.Inputs {
		bytes := v.Stored(v.Kernel.Args[slot]).Bytes
		p.Define(fmt.Sprint("PITCH_", slot), "$SIDE + %d", max(1, 4/bytes))
		sizes = append(sizes, ir.Formula("$SIDE * ($PITCH_%d + 1) * %d", slot, bytes))
	}
	p.AddPass("tiles", "$BLOCK", "$planes * ceildiv($rows, $SIDE) * ceildiv($cols, $SIDE)", "planes", "rows", "cols")
	p.Require("%s", kit.WithinShared(p, plan.Sum(sizes)))
}
