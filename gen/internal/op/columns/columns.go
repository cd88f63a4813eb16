// Package columns folds each column of a matrix.
package columns

import (
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Op is op: columns.
var Op = plan.Op{
	Name:         "columns",
	Flow:         flow.Flow{Calls: flow.Reductions, Along: flow.Column},
	ByElement:    true,
	Axes:         2,
	Knobs:        []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	Twin:         "columns twin",
	TwinData:     func(v *plan.Variant) any { return kit.RowWidth(v) },
	Check:        checkColumns,
	CheckExtents: kit.CheckSameWidth,
	Scattered:    func(v *plan.Variant, slot int) bool { return kit.IsByRow(v.Kernel.Args[slot]) },
	TwinElement:  kit.RowElement,
	Plan:         planColumns,
}

func checkColumns(k *spec.Kernel, errs *diag.List) {
	kit.Forms{Result: true, Varying: true}.Check(k, errs)
	kit.CheckWidths(k, errs)
	for _, arg := range k.Args {
		if arg.Dims == nil && (arg.Result() || kit.IsByRow(arg) && arg.Writes()) {
			errs.Addf(arg.Pos, "op: columns writes a result for each column, as out [N]T, or an element, as out [][N]T")
		}
	}
}

func planColumns(v *plan.Variant) {
	p := v.AddPlan("columns tiles", v.Program, "%s", kit.FrameFits(v))
	if p == nil {
		return
	}
	p.Summary = "A group streams down a strip of columns. Where the strips alone would not fill the device, " +
		"the rows are cut into parts, which a second pass joins."
	for slot, arg := range v.Kernel.Args {
		if kit.IsByRow(arg) {
			p.Elements[slot] = "@_buf[row]"
		} else if kit.IsArray(arg) && !arg.PerItem() {
			p.Elements[slot] = "@_buf[column]"
		}
	}
	level := v.Program.Levels[0]
	bytes, copies := kit.StateBytes(level), kit.FloorPow2(min(32, 4*kit.HeavyBody/v.Program.Cost()))
	p.Define("PACK", "%s", kit.PackDividing(v, min(kit.PackOf(v, kit.HasOwnArray), copies, kit.FloorPow2(64/bytes)), kit.RowWidth(v)))
	p.Define("UNROLL", "%s", v.Knob("unroll", "min(8, %d / $PACK)", copies))
	p.Define("BLOCK", "min(%s, $maxBlock, floorpow2($maxShared / $PACK / %d))", v.Knob("block", "where($cpu, 32, 256)"), bytes)
	p.Set("WIDTH", "%s", kit.RowWidth(v))
	p.Set("ACROSS", "min($BLOCK, max(8, 128 / $PACK), ceilpow2($WIDTH / $PACK))")
	p.Let("strips", "ceildiv($WIDTH, $ACROSS * $PACK)")
	// A thread takes few enough rows that its sum stays accurate, and that a CPU finds them in its cache.
	wanted := ir.Formula("max(ceildiv($units * 16, max(1, $strips)), min($items / ($BLOCK / $ACROSS * 512), 4096))")
	p.Let("each", "$UNROLL * max(2, ceildiv($items, $BLOCK / $ACROSS * $UNROLL * min(%s, max(1, $scratchLimit / max(1, $WIDTH * %d)))))", wanted, bytes)
	p.Let("parts", "max(1, ceildiv($items, $BLOCK / $ACROSS * $each))")
	p.NeedScratch("where($parts > 1, $parts * $WIDTH * %d, 0)", bytes)
	p.AddPass("tiles", "$BLOCK", "$strips * $parts", "items", "strips", "each", "parts")
	p.AddPass("finish", "$BLOCK", "where($parts > 1, ceildiv($WIDTH * min(32, $BLOCK), $BLOCK), 0)", "parts")
}
