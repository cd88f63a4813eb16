// Package rows runs a body over each row of a matrix, with collective calls along it.
package rows

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Op is op: rows.
var Op = plan.Op{
	Name:         "rows",
	Flow:         flow.Flow{Calls: flow.Reductions | flow.Scans | flow.Order, Along: flow.Row, SeesTotals: true, ManyPasses: true},
	ByElement:    true,
	Axes:         2,
	Knobs:        []plan.Knob{kit.BlockKnob, teamKnob},
	TwinData:     func(v *plan.Variant) any { return stagesOf(v, v.Twin) },
	Check:        checkRows,
	CheckExtents: checkWidths,
	Scattered:    func(v *plan.Variant, slot int) bool { return kit.IsByRow(v.Kernel.Args[slot]) },
	Selected:     selectedOf,
	TwinElement:  twinElement,
	Plan:         planRows,
}

var teamKnob = plan.Knob{Name: "team", Min: 1, Max: 1024}

// rowLayout tells the templates which arguments are not by element.
type rowLayout struct {
	ByColumn, Updated []int
	Index             string // the C type of a column
	Skips             bool   // whether a team's later vectors are often all past the end
	Returns           bool   // whether a block comes back to a row, which it hopes to find in the cache
}

// A planner holds what all plans start from.
type planner struct {
	*plan.Variant
	width, fits *formula.Formula
	vector      *formula.Formula // divides the width
	held        int64            // how many elements a thread can keep in registers
	states      int64            // the bytes that a thread passes on, in all levels
}

func planRows(v *plan.Variant) {
	r := planner{Variant: v, width: kit.RowWidth(v), fits: kit.FrameFits(v)}
	inputs := kit.CountOf(v.Kernel, func(arg spec.Arg) bool { return kit.HasOwnArray(arg) && arg.Reads() })
	r.held = kit.FloorPow2(kit.HeldIn(v, min(tuning.registers/inputs, tuning.code/v.Program.Cost()), kit.IsArray))
	r.vector = kit.VectorDividing(v, r.fullVector(), r.width)
	for _, level := range v.Program.Levels {
		r.states += kit.PaddedStateBytes(level)
	}
	if s := stagesOf(v, v.Program); !checkOutputs(v) {
		return
	} else if s.Offsets != nil || v.Program.Order != nil || slices.Contains(s.Running, true) {
		planScanned(r, s)
		return
	}
	r.planRuns()
	if v.Kernel.Varies(r.width) {
		r.planVarying()
	} else {
		r.planFixed()
	}
	r.planSplit()
	if p, width := r.add("rows loop"); p != nil {
		p.Summary = "A block loops over a row once for each combined value that the next depends on; the cache serves the repeats."
		r.defineStride(p, width, tuning.loopBlock, r.held)
		p.AddPass("loop", v.Items())
	}
}

// add is AddPlan with what all templates of rows need. It also returns what stands for WIDTH.
func (r planner) add(template string, when ...*formula.Formula) (*plan.Plan, *formula.Formula) {
	p := r.AddPlan(template, r.Program, append(when, r.fits)...)
	if p == nil {
		return nil, nil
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
		p.Elements[slot] = "@_vec.at[j]"
	}
	p.Data, p.Place = layout, "(u * team + lane) * VECTOR"
	if kit.InOrder(r.Program) {
		p.Place = "(lane * UNROLL + u) * VECTOR"
	}
	return p, p.ConstOrArg("WIDTH", r.width)
}

// mostThreads leaves room in shared memory for the values that each warp passes on or, without shuffles, each thread.
func (r planner) mostThreads() *formula.Formula {
	return device.MaxBlock.AtMost(device.MaxShared.Div(r.states).Mul(formula.Where(device.Shuffles, device.Warp, 1)).FloorPow2())
}

func (r planner) block(usual int64) *formula.Formula {
	return r.Knob(kit.BlockKnob, usual).AtMost(r.mostThreads())
}

func (r planner) fullVector() int64 { return min(kit.VectorOf(r.Variant, kit.IsArray), r.held) }

func (r planner) planRuns() {
	p, width := r.add("rows runs", device.CPU)
	if p == nil {
		return
	}
	p.Summary = "A core takes a run of rows, and reads each once for each combined value that the next depends on."
	p.SetBlock(1)
	if r.Kernel.Varies(r.width) {
		p.Const("WAYS", tuning.cpuVaryingWays)
	} else {
		p.Const("WAYS", formula.Fit(width, tuning.cpuSteps).AtMost(tuning.cpuWays))
	}
	tile := p.ConstOrArg("TILE", formula.Fit(tuning.cpuTileCost/r.Program.Cost(), width.AtLeast(1)))
	for _, slot := range kit.SlotsOf(r.Kernel, spec.Arg.Shared) {
		p.Elements[slot] = "@_buf[column]"
	}
	p.AddPass("runs", r.Items().CeilDiv(tile), r.Items())
}

// defineStride lets a whole block step along a row, each thread taking up to so many elements at a time.
func (r planner) defineStride(p *plan.Plan, width *formula.Formula, threads, each int64) (block, stride *formula.Formula) {
	vector := p.Const("VECTOR", r.vector)
	block = p.SetBlock(r.block(threads))
	sweep, vectors := p.Const("TEAM", block).Mul(vector), formula.Of(each).Div(vector).AtLeast(1)
	if !r.Kernel.Varies(r.width) { // strides of equal length waste no threads on the last
		vectors = width.CeilDiv(sweep.Mul(width.CeilDiv(sweep.Mul(vectors))))
	}
	return block, p.Const("STRIDE", sweep.Mul(p.Const("UNROLL", vectors)))
}

func (r planner) planSplit() {
	items := r.Items()
	p, width := r.add("rows split", formula.All(items.Lt(device.Units), r.width.Gt(0)).Or(r.width.Gt(tuning.splitAbove)))
	if p == nil {
		return
	}
	p.Summary = "Rows too few to fill the device, or too wide for one accurate sum: each is cut into parts, with a pass for each combined value that the next depends on."
	block, stride := r.defineStride(p, width, tuning.splitBlock, r.held/2)
	p.Const("STATES", r.states)
	span := p.Let("span", stride.Mul(width.CeilDiv(stride.Mul(block))))
	parts := p.Let("parts", width.CeilDiv(span))
	p.NeedScratch(items.Mul(parts, r.states, len(r.Program.Levels)))
	for level := range r.Program.Levels {
		p.AddPass(fmt.Sprint("level", level), items.Mul(parts), items, span, parts)
	}
	p.AddPass("items", items.Mul(parts), items, span, parts)
	if r.Program.Result != nil {
		p.AddPass("result", items, items, parts)
	}
}
