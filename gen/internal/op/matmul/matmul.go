// Package matmul multiplies matrices, with a body around the product.
package matmul

import (
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Op is op: matmul.
var Op = plan.Op{
	Name:      "matmul",
	Flow:      flow.Flow{Calls: flow.Products, SeesTotals: true},
	ByElement: true,
	Axes:      3,
	Knobs:     []plan.Knob{kit.BlockKnob, kit.UnrollKnob, stepKnob},
	TwinData: func(v *plan.Variant) any {
		pr, _ := productOf(v)
		return pr
	},
	Check:       checkMatmul,
	Scattered:   isSharedInProduct,
	TwinElement: productElement,
	Plan:        planMatmul,
}

var stepKnob = plan.Knob{Name: "step", Min: 4, Max: 32}

func checkMatmul(k *spec.Kernel, errs *diag.List) {
	kit.Forms{Varying: true}.Check(k, errs)
	kit.CheckFlatShape(k, errs)
	if len(*errs) > 0 {
		return
	}
	for _, arg := range k.Args {
		if arg.PerItem() && arg.Writes() && len(arg.Dims) != 2 {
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
	fits  *formula.Formula
	bytes int64 // of a sum
}

func planMatmul(v *plan.Variant) {
	pr, ok := productOf(v)
	if !ok {
		return
	}
	m := planner{v, pr, kit.FrameFits(v), kit.StateBytes(v.Program.Levels[0])}
	if !v.Kernel.Varies(m.M) {
		m.planStaged()
	}
	m.planThin(m.Left, m.Right, m.M, m.N)
	m.planThin(m.Right, m.Left, m.N, m.M)
	m.planTiles()
	if p := m.add("matmul loop"); p != nil {
		p.Summary = "A core takes a strip of a few rows, whose sums the compiler can keep in vectors."
		p.SetBlock(1)
		height := formula.Of(loopTuning.height)
		if !v.Kernel.Varies(m.M) {
			height = p.rows.AtMost(height)
		}
		down, across := p.rows.CeilDiv(p.Const("HEIGHT", height)), p.cols.CeilDiv(p.Const("WIDTH", p.cols.AtMost(loopTuning.width)))
		p.AddPass("loop", v.Items().Mul(down, across), p.Let("rows", p.rows))
	}
}

// A productPlan is a plan with what stands for its ROWS, COLS and INNER.
type productPlan struct {
	*plan.Plan
	rows, cols, inner *formula.Formula
}

// add is AddPlan with what all templates of matmul need.
func (m planner) add(template string, when ...*formula.Formula) *productPlan {
	p := m.AddPlan(template, m.Program, append(when, m.fits)...)
	if p == nil {
		return nil
	}
	p.Data = m.product
	for slot, arg := range m.Kernel.Args {
		if kit.IsByRow(arg) {
			p.Elements[slot] = "@_buf[batch]"
		} else if kit.IsArray(arg) && len(arg.Dims) == 1 {
			p.Elements[slot] = "@_at[n]"
		}
	}
	return &productPlan{p, p.ConstOrArg("ROWS", m.M), p.Const("COLS", m.N), p.Const("INNER", m.K)}
}

// vector is how many elements of each of some matrices one access can move.
func (m planner) vector(slots ...int) int64 {
	return kit.VectorOf(m.Variant, func(arg spec.Arg) bool {
		return slices.ContainsFunc(slots, func(slot int) bool { return m.Kernel.Args[slot].Name == arg.Name })
	})
}

// A split is a pass that has too few blocks to fill a GPU, unless the inner extent is cut into parts of whole steps.
type split struct {
	pass                string
	block, blocks, step *formula.Formula
	blocksPerUnit       *formula.Formula
}

func (m planner) addSplit(p *productPlan, s split, args ...plan.Value) {
	count := p.Let("count", s.blocks)
	wanted := device.Units.Mul(s.blocksPerUnit).Div(count.AtLeast(1)).AtLeast(1)
	span := p.Let("span", s.step.Mul(p.inner.CeilDiv(s.step.Mul(wanted)).AtLeast(splitTuning.minSteps)))
	parts := p.Let("parts", p.inner.CeilDiv(span))
	outputs := p.Let("outputs", m.Items().Mul(p.rows, p.cols))
	p.NeedScratch(formula.Where(parts.Gt(1), parts.Mul(outputs, m.bytes), 0))
	p.AddPass(s.pass, count.Mul(parts), append(args, m.Items(), span, parts)...)
	p.AddPass("finish", formula.Where(parts.Gt(1), outputs.Mul(s.block.AtMost(splitTuning.team)).CeilDiv(s.block), 0), m.Items(), parts)
}

// planThin serves products in which the held operand's outer extent, few, is so
// small that the time goes in reading the streamed one.
func (m planner) planThin(streamed, held operand, long, few *formula.Formula) {
	t := thinTuning
	template, most := "matmul flat", t.flatFew
	if streamed.AlongInner {
		template, most = "matmul narrow", t.narrowFew
	}
	when := few.Le(most)
	if m.Kernel.Varies(few) {
		when, few = few.Eq(1), formula.Number(1)
	}
	if m.Stacked && held.Name == "left" {
		when = formula.All(when, m.Items().Mul(few).Le(most))
	}
	if streamed.Name == "left" && streamed.AlongInner && !held.AlongInner && !m.Kernel.Varies(m.M) {
		when = formula.All(when, formula.All(few.Eq(most), m.tall().Ge(t.tileRows), m.fewColumns()).Not())
	}
	p := m.add(template, device.GPU, when)
	if p == nil {
		return
	}
	pr := m.product
	pr.Streamed, pr.Held = streamed, held
	p.Data = pr
	few = p.Const("FEW", few)
	block, perUnit := p.SetBlock(kit.Block(m.Variant, t.block).AtMost(t.maxBlock)), formula.Of(t.blocksPerUnit)
	outer := p.cols
	if streamed.Name == "left" {
		outer = p.rows
	}
	if streamed.AlongInner {
		p.Summary = "One operand is thin. A team of threads streams along the inner extent of the other."
		vector := p.Const("VECTOR", kit.VectorDividing(m.Variant, m.vector(m.Operands()...), m.K))
		crowded := formula.All(vector.Gt(t.crowdedAbove), few.Gt(1))
		unroll := p.Const("UNROLL", m.Knob(kit.UnrollKnob, formula.Where(crowded, t.narrowUnroll/2, t.narrowUnroll)))
		team := p.Const("TEAM", block.AtMost(formula.Fit(p.inner.Div(vector), unroll)))
		m.addSplit(p, split{"narrow", block, m.Items().Mul(outer).CeilDiv(block.Div(team)), team.Mul(vector, unroll), perUnit})
		return
	}
	p.Summary = "One operand is thin. A block streams down a strip of the other."
	vector := p.Const("VECTOR", kit.VectorDividing(m.Variant, m.vector(streamed.Slots...), long).AtMost(formula.Fit(t.sums, few)))
	unroll := p.Const("UNROLL", m.Knob(kit.UnrollKnob, formula.Where(few.Gt(t.crowdedAbove), t.flatUnroll/2, t.flatUnroll)))
	threads := block.AtMost(t.across, outer.Div(vector).CeilPow2())
	if m.Kernel.Varies(long) {
		threads = block.AtMost(t.varyingAcross)
	}
	across := p.Const("ACROSS", threads)
	m.addSplit(p, split{"flat", block, m.Items().Mul(outer.CeilDiv(across.Mul(vector))), block.Div(across).Mul(unroll), perUnit})
}
