// Package columns folds each column of a matrix.
package columns

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Op is op: columns.
var Op = plan.Op{
	Name:         "columns",
	Flow:         flow.Flow{Calls: flow.Reductions, Along: flow.Column},
	ByElement:    true,
	Axes:         2,
	Knobs:        []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	TwinData:     func(v *plan.Variant) any { return kit.RowWidth(v) },
	Check:        checkColumns,
	CheckExtents: func(v *plan.Variant) { kit.CheckSameWidth(v, kit.IsArray) },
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

var tuning = struct {
	block         int64
	code, copies  int64 // the most cost of all copies of the body, and the most copies
	stateBytes    int64 // the most that the states of a thread's columns take
	unroll        int64 // the rows that a thread loads at once
	strip, across int64 // the columns of a strip, and the fewest threads across one
	blocksPerUnit int64 // so many fill a device
	// A thread takes few enough rows that its sum stays accurate.
	rowsPerThread, maxParts int64
	minRounds               int64 // a thread loads at least so many times
	// A core has states of so many bytes, and joins so many rows at a time.
	cpuStripBytes, cpuRows int64
}{
	block: 256, code: 4 * kit.HeavyBody, copies: 32, stateBytes: 64, unroll: 8,
	strip: 128, across: 8, blocksPerUnit: 16, rowsPerThread: 512, maxParts: 4096, minRounds: 2,
	cpuStripBytes: 8 << 10, cpuRows: 32,
}

func planColumns(v *plan.Variant) {
	fits, width := kit.FrameFits(v), kit.RowWidth(v)
	if p := v.AddPlan("columns runs", v.Program, device.CPU, fits); p != nil {
		planRuns(v, p)
	}
	copies := kit.FloorPow2(min(tuning.copies, tuning.code/v.Program.Cost()))
	longest := min(kit.VectorOf(v, kit.HasOwnArray), copies, kit.FloorPow2(tuning.stateBytes/kit.StateBytes(v.Program.Levels[0])))
	if v.Kernel.Varies(width) && longest > 1 {
		planStrips(v, formula.Of(longest), copies, width.IsMultipleOf(longest), fits)
	}
	planStrips(v, kit.VectorDividing(v, longest, width), copies, fits)
}

func placeElements(v *plan.Variant, p *plan.Plan) {
	for slot, arg := range v.Kernel.Args {
		if kit.IsByRow(arg) {
			p.Elements[slot] = "@_buf[row]"
		} else if kit.IsArray(arg) && !arg.PerItem() {
			p.Elements[slot] = "@_buf[column]"
		}
	}
}

// partsThatFit is how many rows of partial results the scratch can hold. One part needs none.
func partsThatFit(width *formula.Formula, stateBytes int64) *formula.Formula {
	return device.ScratchLimit.Div(width.Mul(stateBytes).AtLeast(1)).AtLeast(1)
}

func planRuns(v *plan.Variant, p *plan.Plan) {
	p.Summary = "A core takes some rows of a strip of columns, in a loop that the compiler can vectorise. A second pass joins the parts."
	placeElements(v, p)
	p.SetBlock(1)
	items, bytes := v.Items(), kit.StateBytes(v.Program.Levels[0])
	strip, width := p.Const("STRIP", max(tuning.cpuStripBytes/bytes, 1)), p.ConstOrArg("WIDTH", kit.RowWidth(v))
	strips := p.Let("strips", width.CeilDiv(strip))
	each := p.Let("each", items.CeilDiv(partsThatFit(width, bytes)).AtLeast(p.Const("UNROLL", tuning.cpuRows).Mul(tuning.cpuRows)))
	parts := p.Let("parts", items.CeilDiv(each).AtLeast(1))
	p.NeedScratch(formula.Where(parts.Gt(1), parts.Mul(width, bytes), 0))
	p.AddPass("runs", strips.Mul(parts), items, strips, each, parts)
	p.AddPass("join", formula.Where(parts.Gt(1), strips, 0), parts)
}

func planStrips(v *plan.Variant, vector *formula.Formula, copies int64, when ...*formula.Formula) {
	p := v.AddPlan("columns tiles", v.Program, when...)
	if p == nil {
		return
	}
	p.Summary = "A block streams down a strip of columns. Where the strips alone would not fill the device, " +
		"the rows are cut into parts, which a second pass joins."
	placeElements(v, p)
	items, bytes := v.Items(), kit.StateBytes(v.Program.Levels[0])
	vector = p.Const("VECTOR", vector)
	unroll := p.Const("UNROLL", v.Knob(kit.UnrollKnob, formula.Of(copies).Div(vector).AtMost(tuning.unroll)))
	block := p.SetBlock(kit.Block(v, tuning.block).AtMost(formula.Fit(device.MaxShared.Div(vector), bytes)))
	width := p.ConstOrArg("WIDTH", kit.RowWidth(v))
	across := p.ConstOrArg("ACROSS", block.AtMost(formula.Of(tuning.strip).Div(vector).AtLeast(tuning.across), width.Div(vector).CeilPow2()))
	down := block.Div(across)

	strips := p.Let("strips", width.CeilDiv(across.Mul(vector)))
	toFill := device.Units.Mul(tuning.blocksPerUnit).CeilDiv(strips.AtLeast(1))
	toStayAccurate := items.Div(down.Mul(tuning.rowsPerThread)).AtMost(tuning.maxParts)
	wanted := toFill.AtLeast(toStayAccurate).AtMost(partsThatFit(width, bytes))
	each := p.Let("each", unroll.Mul(items.CeilDiv(down.Mul(unroll, wanted)).AtLeast(tuning.minRounds)))
	parts := p.Let("parts", items.CeilDiv(down.Mul(each)).AtLeast(1))
	p.NeedScratch(formula.Where(parts.Gt(1), parts.Mul(width, bytes), 0))
	p.AddPass("tiles", strips.Mul(parts), items, strips, each, parts)
	p.AddPass("finish", formula.Where(parts.Gt(1), width.Mul(block.AtMost(device.Warp)).CeilDiv(block), 0), parts)
}
