package attention

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// An operand lies in shared memory in lines of lineBytes, which hold so many 16-bit elements. A warp has stripRows.
const lineBytes, lineElements, stripRows = 128, 64, 16

// tensors describes a plan to the templates for tensor cores.
type tensors struct {
	Left, Right format
	SumName     string
	Held        bool // that wgmma takes its left operand from registers
	Operands    []int
	ByHead      bool // whether the visibility can differ between the heads of a group
	WarpGroups  bool
}

type format struct {
	Name  string
	Bytes int64
}

// tensorData is what the target's helpers expect. There is one product at a time.
type tensorData struct {
	Tensor            tensors
	Products, Spanned int
}

// A tiling is the threads of a block, the keys of a tile, and the tiles that shared memory holds.
type tiling struct{ block, keys, stages int64 }

var (
	loneWarp   = tiling{device.Warp, 64, 2}
	fourWarps  = tiling{4 * device.Warp, 64, 2}
	warpGroups = tiling{8 * device.Warp, 128, 3}
)

// onTensorCores needs each operand to be just the elements of an array, all of one 16-bit type.
func (a planner) onTensorCores() (t tensors, ok bool) {
	var stored []*ir.Type
	for _, stage := range operandsOf(a.Program) {
		element, isVar := ir.Operand{Stage: stage}.Value().(*ir.Var)
		if !isVar || element.Role != ir.Argument {
			return t, false
		}
		t.Operands, stored = append(t.Operands, element.Slot), append(stored, a.Stored(a.Kernel.Args[element.Slot]))
	}
	t.Left = format{map[string]string{"float16": "f16", "bfloat16": "bf16"}[stored[0].Name], 2}
	t.Right, t.SumName, t.Held = t.Left, "f32", true
	t.ByHead = plan.Param(a.Program.Attention.Visible, ir.Coord, headAxis) != nil
	return t, t.Left.Name != "" && len(slices.Compact(stored)) == 1 && a.Kernel.Math != "exact" &&
		!a.Kernel.Varies(a.Inner) && !a.Kernel.Varies(a.Wide)
}

func (a planner) planTensors() {
	t, ok := a.onTensorCores()
	if !ok {
		return
	}
	program, attention := *a.Program, *a.Program.Attention
	program.Attention, attention.Bounds = &attention, boundsOf(attention.Visible)
	const chunk = kit.VectorBytes / 2
	suits := formula.All(a.Inner.IsMultipleOf(chunk), a.Wide.IsMultipleOf(chunk), a.Inner.AtMost(a.Wide).Gt(0),
		a.Inner.AtLeast(a.Wide).Le(tuning.mostWide), a.share().Le(mostShare))
	for _, slot := range slices.Compact(slices.Sorted(slices.Values(t.Operands))) {
		suits = formula.All(suits, device.Aligned(slot))
	}
	add := func(tile tiling, summary string, when ...*formula.Formula) {
		p := a.start("attention tensors", &program, append(when, suits)...)
		if p == nil {
			return
		}
		t.WarpGroups = tile == warpGroups
		p.Summary, p.Data = summary, tensorData{t, 1, 1}
		p.SetBlock(tile.block)
		p.Const("CHUNK", chunk)
		p.Const("STEP", lineElements)
		p.Const("WIDTH", p.Const("TILE", tile.keys))
		p.Const("STAGES", tile.stages)
		p.Const("RESIDENT", 1)
		a.definePlain(p)
		padded := func(name string, n *formula.Formula) *formula.Formula {
			return p.Const(name, n.CeilPow2().AtLeast(lineElements))
		}
		bytes := padded("KEY_PITCH", a.Inner).Add(padded("VALUE_PITCH", a.Wide)).Mul(2 * tile.keys * tile.stages).Add(8 * lineBytes)
		resident := device.MaxDynamic.Div(bytes.Add(8 * lineBytes)).AtLeast(1)
		a.addPasses(p, formula.Of(tile.block/device.Warp*stripRows), formula.Of(1), device.Units.Mul(resident))
		p.Passes[0].Shared = bytes
		p.Require(bytes.Le(device.MaxDynamic))
	}
	add(warpGroups, "Two warp groups share each tile of keys. One takes its softmax while the other's products run.",
		device.WGMMA, a.rows().Gt(fourWarps.block/device.Warp*stripRows), a.Wide.Eq(warpGroups.keys), a.Inner.Le(warpGroups.keys))
	add(loneWarp, "One warp has all rows of a group, and streams its part of the keys through shared memory.", device.MMA, a.rows().Le(stripRows))
	add(fourWarps, "Each warp has 16 rows, and all share the tiles of keys that stream through shared memory.", device.MMA)
}
