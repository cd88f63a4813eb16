// Package rows runs a body over each row of a matrix, with collective calls along it.
package rows

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Op is op: rows.
var Op = plan.Op{
	Name:         "rows",
	Flow:         flow.Flow{Calls: flow.Reductions, Along: flow.Row, SeesTotals: true, ManyPasses: true},
	ByElement:    true,
	Axes:         2,
	Knobs:        []plan.Knob{kit.BlockKnob, {Name: "team", Min: 1, Max: 1024}},
	Twin:         "rows twin",
	TwinData:     func(v *plan.Variant) any { return kit.RowWidth(v) },
	Check:        checkRows,
	CheckExtents: kit.CheckSameWidth,
	Scattered:    func(v *plan.Variant, slot int) bool { return kit.IsByRow(v.Kernel.Args[slot]) },
	TwinElement:  kit.RowElement,
	Plan:         planRows,
}

func checkRows(k *spec.Kernel, errs *diag.List) {
	kit.Forms{Varying: true}.Check(k, errs)
	kit.CheckWidths(k, errs)
}

// rowLayout tells the templates which arguments are not by element.
type rowLayout struct {
	ByColumn, Updated []int
	Index             string // the C type of a column
	Skips             bool   // whether a team's later packs are often all past the end
	Returns           bool   // whether a group comes back to a row, which it hopes to find in the cache
}

// A rowPlanner holds what all plans for a GPU start from.
type rowPlanner struct {
	*plan.Variant
	width, fits *formula.Formula
	pack        *formula.Formula // divides the width
	held        int64            // how many elements a thread can keep in registers
	states      int64            // the bytes that a thread passes on, in all levels
}

func planRows(v *plan.Variant) {
	r := rowPlanner{Variant: v, width: kit.RowWidth(v), fits: kit.FrameFits(v)}
	inputs := kit.SlotsOf(v.Kernel, func(arg spec.Arg) bool { return kit.HasOwnArray(arg) && arg.Reads() })
	r.held = kit.FloorPow2(min(32/int64(max(len(inputs), 1)), 16*kit.HeavyBody/v.Program.Cost()) * kit.PackOf(v, kit.IsArray) / max(kit.PackOf(v, kit.IsArray), 4))
	r.pack = kit.PackDividing(v, r.fullPack(), r.width)
	for _, level := range v.Program.Levels {
		r.states += kit.PaddedStateBytes(level)
	}
	if p := r.add("rows runs", "$cpu"); p != nil {
		p.Summary = "A core takes a run of rows, and reads each once for each combined value that the next depends on."
		p.Define("BLOCK", "1")
		if v.Kernel.Varies(r.width) {
			p.Define("WAYS", "32")
		} else {
			p.Define("WAYS", "min(64, floorpow2($WIDTH / 8))")
		}
		p.Set("TILE", "floorpow2(%d / max(1, $WIDTH))", (1<<16)/v.Program.Cost())
		for _, slot := range kit.SlotsOf(v.Kernel, spec.Arg.Shared) {
			p.Elements[slot] = "@_buf[column]"
		}
		p.AddPass("runs", "$BLOCK", "ceildiv($items, $TILE)", "items")
	}
	if v.Kernel.Varies(r.width) {
		r.planVarying()
	} else {
		r.planFixed()
	}
	r.planWide()
}

// add is AddPlan with what all templates of rows need.
func (r rowPlanner) add(template, when string, args ...any) *plan.Plan {
	p := r.AddPlan(template, r.Program, "%s", plan.Both(ir.Formula(when, args...), r.fits))
	if p == nil {
		return nil
	}
	layout := rowLayout{ByColumn: kit.SlotsOf(r.Kernel, spec.Arg.Shared), Index: "int"}
	layout.Returns = template == "rows loop" && !kit.InOrder(r.Program)
	layout.Skips = (template == "rows held" || template == "rows cluster") && r.Kernel.Varies(r.width) && !kit.InOrder(r.Program)
	if template == "rows split" { // which takes all the widest rows
		layout.Index = "i64"
	}
	for _, slot := range kit.SlotsOf(r.Kernel, kit.IsByRow) {
		p.Elements[slot] = "@_buf[row]"
		if r.Kernel.Args[slot].Mode == spec.InOut {
			// The new value is stored while other threads may still want the old one.
			p.Elements[slot], layout.Updated = "@_own", append(layout.Updated, slot)
		}
	}
	for _, slot := range layout.ByColumn {
		p.Elements[slot] = "@_pack.at[j]"
	}
	p.Data, p.Place = layout, "(u * team + lane) * PACK"
	if kit.InOrder(r.Program) {
		p.Place = "(lane * UNROLL + u) * PACK"
	}
	p.Set("WIDTH", "%s", r.width)
	return p
}

// mostThreads leaves each thread of an OpenCL group room to pass its values on.
func (r rowPlanner) mostThreads() string {
	return fmt.Sprintf("min($maxBlock, floorpow2($maxShared / %d * where($cuda, 32, 1)))", r.states)
}

func (r rowPlanner) fullPack() int64 { return min(kit.PackOf(r.Variant, kit.IsArray), r.held) }

func (r rowPlanner) planWide() {
	define := func(p *plan.Plan, block string, each int64) {
		p.Define("PACK", "%s", r.pack)
		p.Define("BLOCK", "min(%s, %s)", r.Knob("block", "%s", block), r.mostThreads())
		p.Define("TEAM", "$BLOCK")
		if most := ir.Formula("max(1, %d / $PACK)", each); r.Kernel.Varies(r.width) {
			p.Define("UNROLL", "%s", most)
		} else { // strides of equal length waste no threads on the last
			p.Define("UNROLL", "ceildiv($WIDTH, $TEAM * $PACK * ceildiv($WIDTH, $TEAM * $PACK * %s))", most)
		}
		p.Define("STRIDE", "$TEAM * $UNROLL * $PACK")
	}
	if p := r.add("rows split", "$items < $units && %s > 0 || %[1]s > 1 << 21", r.width); p != nil {
		p.Summary = "Rows too few to fill the device, or too wide for one accurate sum: each is cut into parts, with a pass for each combined value that the next depends on."
		define(p, "512", r.held/2)
		p.Define("STATES", "%d", r.states)
		p.Let("span", "$STRIDE * ceildiv($WIDTH, $STRIDE * $BLOCK)")
		p.Let("parts", "ceildiv($WIDTH, $span)")
		p.NeedScratch("$items * $parts * $STATES * %d", len(r.Program.Levels))
		for level := range r.Program.Levels {
			p.AddPass(fmt.Sprint("level", level), "$BLOCK", "$items * $parts", "items", "span", "parts")
		}
		p.AddPass("items", "$BLOCK", "$items * $parts", "items", "span", "parts")
		if r.Program.Result != nil {
			p.AddPass("result", "$BLOCK", "$items", "items", "parts")
		}
	}
	if p := r.add("rows loop", "1"); p != nil {
		p.Summary = "A group loops over a row once for each combined value that the next depends on; the cache serves the repeats."
		define(p, "1024", r.held)
		p.AddPass("loop", "$BLOCK", "$items")
	}
}
