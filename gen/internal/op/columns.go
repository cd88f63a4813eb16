package op

import (
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/lower"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

var columnsOp = plan.Op{
	Name:         "columns",
	Flow:         lower.ByColumn,
	ByElement:    true,
	Axes:         2,
	Knobs:        []plan.Knob{blockKnob, unrollKnob},
	Twin:         "columns twin",
	TwinData:     func(v *plan.Variant) any { return rowWidth(v) },
	Check:        checkColumns,
	CheckExtents: checkSameWidth,
	Scattered:    rowsOp.Scattered,
	TwinElement:  rowElement,
	Plan:         planColumns,
}

func checkColumns(k *spec.Kernel, errs *diag.List) {
	forms{result: true, varying: true}.check(k, errs)
	checkWidths(k, errs)
	for _, arg := range k.Args {
		if arg.Dims == nil && (arg.Result() || isByRow(arg) && arg.Writes()) {
			errs.Addf(arg.Pos, "op: columns writes a result for each column, as out [N]T, or an element, as out [][N]T")
		}
	}
}

func planColumns(v *plan.Variant) {
	p := v.AddPlan("columns tiles", v.Program, "%s", frameFits(v))
	if p == nil {
		return
	}
	p.Summary = "A group streams down a strip of columns. Where the strips alone would not fill the device, " +
		"the rows are cut into parts, which a second pass joins."
	for slot, arg := range v.Kernel.Args {
		if isByRow(arg) {
			p.Elements[slot] = "@_buf[row]"
		} else if isArray(arg) && !arg.PerItem() {
			p.Elements[slot] = "@_buf[column]"
		}
	}
	level := v.Program.Levels[0]
	bytes, copies := stateBytes(level), floorPow2(min(32, 4*heavyBody/v.Program.Cost()))
	p.Define("PACK", "%s", packDividing(v, min(packOf(v, hasOwnArray), copies, floorPow2(64/bytes)), rowWidth(v)))
	p.Define("UNROLL", "%s", v.Knob("unroll", "min(8, %d / $PACK)", copies))
	p.Define("BLOCK", "min(%s, $maxBlock, floorpow2($maxShared / $PACK / %d))", v.Knob("block", "where($cpu, 32, 256)"), bytes)
	p.Set("WIDTH", "%s", rowWidth(v))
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
