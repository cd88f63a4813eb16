// Package matmul multiplies matrices, with a body around the product.
package matmul

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Op is op: matmul.
var Op = plan.Op{
	Name:      "matmul",
	Flow:      flow.Flow{Calls: flow.Products | flow.Order, SeesTotals: true},
	ByElement: true,
	Axes:      3,
	Knobs:     []plan.Knob{kit.BlockKnob, kit.UnrollKnob, stepKnob},
	TwinData: func(v *plan.Variant) any {
		pr, _ := productOf(v, v.Twin)
		return pr
	},
	Check:       checkMatmul,
	Scattered:   isSharedInProduct,
	Selected:    selectedOf,
	TwinElement: productElement,
	Plan:        planMatmul,
}

var stepKnob = plan.Knob{Name: "step", Min: 4, Max: 32}

func checkMatmul(k *spec.Kernel, errs *diag.List) {
	kit.Forms{Varying: true, Packed: true}.Check(k, errs)
	kit.CheckFlatShape(k, errs)
	if len(*errs) > 0 {
		return
	}
	for _, arg := range k.Args {
		if isOutput(arg) && len(arg.Dims) != 2 {
			errs.Addf(arg.Pos, "an output of a matmul is a matrix, as in out [][M][N]T; for a vector, make an extent 1")
		} else if kit.IsArray(arg) && len(arg.Dims) > 2 {
			errs.Addf(arg.Pos, "an array in a matmul has one or two extents; many matrices are [][M][K]T")
		}
	}
}

// A planner adds the plans in the order of preference.
type planner struct {
	*plan.Variant
	product
	program  *ir.Program
	when     *formula.Formula // what each plan needs
	lifts    *formula.Formula // whether it scales its terms up
	allBytes int64            // of one sum of each dot
	aligned  bool             // whether when says that vectors divide the extents which are arguments
}

func planMatmul(v *plan.Variant) {
	pr, ok := productOf(v, v.Program)
	if !ok {
		return
	}
	m := planner{Variant: v, product: pr, program: v.Program, when: kit.FrameFits(v), lifts: formula.Number(0)}
	if pr.Lifts() {
		m.lifts = formula.Number(1)
	}
	for _, level := range v.Program.Levels {
		m.allBytes += level.State.Bytes
	}
	if v.Program.Order != nil {
		m.planOrdered()
		return
	}
	withTerms := m // these plans load before they look at the inner extent
	if m.varies(m.K) {
		withTerms.when = formula.All(m.when, m.K.Gt(0))
	}
	tensors, ok := withTerms.onTensorCores()
	if ok {
		tensors.planFragments()
	}
	if m.fixed() && !kit.HasRecords(v, kit.IsArray) {
		m.planStaged()
	}
	if ok {
		tensors.planStreamed()
	}
	withTerms.planThin(m.Lefts, m.Rights, m.M, m.N)
	withTerms.planThin(m.Rights, m.Lefts, m.N, m.M)
	if ok {
		tensors.liftingChunks().planWarpGroups()
		tensors.planWarps()
	}
	withTerms.eachAlignment(m.run(), slices.Concat(m.leftRuns(), m.rightRuns()), planner.planTiles)
	if p := m.add("matmul loop"); p != nil {
		p.Summary = "A core takes a strip of a few rows, whose sums the compiler can keep in vectors."
		p.SetBlock(1)
		t := loopTuning
		down := p.rows.CeilDiv(p.Const("HEIGHT", m.atMost(m.M, formula.Where(device.CPU, t.height, 1))))
		across := p.cols.CeilDiv(p.Const("WIDTH", m.atMost(m.N, formula.Where(device.CPU, t.width, t.gpuWidth))))
		p.AddPass("loop", v.Items().Mul(down, across), p.Let("rows", p.rows))
	}
}

func (m planner) varies(extent *formula.Formula) bool { return m.Kernel.Varies(extent) }

// fixed reports whether all extents and groups are known when the kernel is compiled.
func (m planner) fixed() bool {
	return !slices.ContainsFunc(slices.AppendSeq([]*formula.Formula{m.M, m.K, m.N}, maps.Values(m.Groups)), m.varies)
}

// atMost bounds an extent when the kernel is compiled, and so is just the bound if the extent is an argument.
func (m planner) atMost(extent, bound *formula.Formula) *formula.Formula {
	if m.varies(extent) {
		return bound
	}
	return extent.AtMost(bound)
}

// under is the condition that an extent is known, when the kernel is compiled, to be no more than a bound.
func (m planner) under(extent *formula.Formula, bound int64) *formula.Formula {
	if m.varies(extent) {
		return formula.Number(0)
	}
	return extent.Le(bound)
}

// distinct leaves out repeats.
func distinct(lengths []*formula.Formula) (kept []*formula.Formula) {
	for _, length := range lengths {
		if !slices.ContainsFunc(kept, func(other *formula.Formula) bool { return other.String() == length.String() }) {
			kept = append(kept, length)
		}
	}
	return kept
}

// eachAlignment adds plans whose vectors must divide some lengths. If any of those
// is an argument, it first adds them for the values that the longest vector divides.
func (m planner) eachAlignment(longest int64, lengths []*formula.Formula, addPlans func(planner)) {
	aligned := m
	for _, length := range distinct(lengths) {
		if m.varies(length) && longest > 1 {
			aligned.when, aligned.aligned = formula.All(aligned.when, length.IsMultipleOf(longest)), true
		}
	}
	if aligned.aligned {
		addPlans(aligned)
	}
	addPlans(m)
}

// dividing is the longest vector, up to most, that divides some lengths which eachAlignment was given.
func (m planner) dividing(most int64, lengths []*formula.Formula) *formula.Formula {
	if lengths = distinct(lengths); m.aligned {
		lengths = slices.DeleteFunc(lengths, m.varies)
	}
	return kit.VectorDividing(m.Variant, most, lengths...)
}

// A productPlan is a plan with what stands for its ROWS, COLS and INNER.
type productPlan struct {
	*plan.Plan
	rows, cols, inner *formula.Formula
}

// add is AddPlan with what all templates of matmul need.
func (m planner) add(template string, when ...*formula.Formula) *productPlan {
	p := m.AddPlan(template, m.program, append(when, m.when)...)
	if p == nil {
		return nil
	}
	p.Data = m.product
	p.Const("LIFTS", m.lifts)
	for slot, arg := range m.Kernel.Args {
		switch {
		case kit.IsByRow(arg) && m.Stacked:
			p.Elements[slot] = "@_buf[coord0]"
		case kit.IsByRow(arg):
			p.Elements[slot] = "@_buf[batch]"
		case kit.IsArray(arg) && len(arg.Dims) == 1:
			p.Elements[slot] = "@_at[n]"
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(m.Groups)) {
		p.ConstOrArg(fmt.Sprint("GROUP_", slot), m.Groups[slot])
	}
	return &productPlan{p, p.ConstOrArg("ROWS", m.M), p.ConstOrArg("COLS", m.N), p.ConstOrArg("INNER", m.K)}
}

// vector is how many elements of each of some matrices one access can move.
func (m planner) vector(slots ...int) int64 {
	return kit.VectorOf(m.Variant, func(arg spec.Arg) bool {
		return slices.ContainsFunc(slots, func(slot int) bool { return m.Kernel.Args[slot].Name == arg.Name })
	})
}
