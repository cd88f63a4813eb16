// Package matmul multiplies matrices, with a body around the product.
package matmul

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Op is op: matmul.
var Op = plan.Op{
	Name:      "matmul",
	Flow:      flow.Flow{Calls: flow.Products, SeesTotals: true},
	ByElement: true,
	Axes:      3,
	Knobs:     []plan.Knob{kit.BlockKnob, kit.UnrollKnob, {Name: "step", Min: 4, Max: 32}},
	Twin:      "matmul twin",
	TwinData: func(v *plan.Variant) any {
		pr, _ := productOf(v)
		return pr
	},
	Check:       checkMatmul,
	Scattered:   isSharedInProduct,
	TwinElement: productElement,
	Plan:        planMatmul,
}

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

// A matmulPlanner adds the plans in the order of preference.
type matmulPlanner struct {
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
	m := matmulPlanner{v, pr, kit.FrameFits(v), kit.StateBytes(v.Program.Levels[0])}
	if !v.Kernel.Varies(m.M) {
		m.planStaged()
	}
	m.planThin(m.Left, m.Right, m.M, m.N)
	m.planThin(m.Right, m.Left, m.N, m.M)
	m.planTiles()
	if p := m.add("matmul loop", "1"); p != nil {
		p.Summary = "A core takes a strip of a few rows, whose sums the compiler can keep in vectors."
		p.Define("BLOCK", "1")
		if v.Kernel.Varies(m.M) {
			p.Define("HEIGHT", "4")
		} else {
			p.Define("HEIGHT", "min($ROWS, 4)")
		}
		p.Define("WIDTH", "min($COLS, 32)")
		m.letRows(p, false)
		p.AddPass("loop", "$BLOCK", "$items * ceildiv($ROWS, $HEIGHT) * ceildiv($COLS, $WIDTH)", "rows")
	}
}

// add is AddPlan with what all templates of matmul need.
func (m matmulPlanner) add(template, when string, args ...any) *plan.Plan {
	p := m.AddPlan(template, m.Program, "%s", plan.Both(ir.Formula(when, args...), m.fits))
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
	p.Set("ROWS", "%s", m.M)
	p.Define("COLS", "%s", m.N)
	p.Define("INNER", "%s", m.K)
	return p
}

// letRows names how many products there are, and how many rows each has.
func (m matmulPlanner) letRows(p *plan.Plan, stack bool) {
	if stack {
		p.Let("batches", "1")
		p.Let("rows", "$items * $ROWS")
	} else {
		p.Let("batches", "$items")
		p.Let("rows", "$ROWS")
	}
}

// pack is how many elements of each of some matrices one access can move.
func (m matmulPlanner) pack(slots ...int) int64 {
	return kit.PackOf(m.Variant, func(arg spec.Arg) bool {
		return slices.ContainsFunc(slots, func(slot int) bool { return m.Kernel.Args[slot].Name == arg.Name })
	})
}

// splitInner cuts the inner extent into parts of whole steps, so that few outputs still fill a GPU.
func (m matmulPlanner) splitInner(p *plan.Plan, name, groups, step, perUnit string, args ...string) {
	p.Let("count", "%s", groups)
	p.Let("span", "%s * max(4, ceildiv($INNER, %[1]s * max(1, $units * %s / max(1, $count))))", step, perUnit)
	p.Let("parts", "ceildiv($INNER, $span)")
	p.Let("outputs", "$items * $ROWS * $COLS")
	p.NeedScratch("where($parts > 1, $parts * $outputs * %d, 0)", m.bytes)
	p.AddPass(name, "$BLOCK", "$count * $parts", append(args, "items", "span", "parts")...)
	p.AddPass("finish", "$BLOCK", "where($parts > 1, ceildiv($outputs * min(8, $BLOCK), $BLOCK), 0)", "items", "parts")
}

// planThin serves products in which the held operand's outer extent, few, is so
// small that the time goes in reading the streamed one.
func (m matmulPlanner) planThin(streamed, held operand, long, few *formula.Formula) {
	template, most := "matmul flat", 8
	if streamed.AlongInner {
		template, most = "matmul narrow", 4
	}
	when := fmt.Sprintf("!$cpu && %s <= %d", few, most)
	if m.Kernel.Varies(few) {
		when, few = fmt.Sprintf("!$cpu && %s == 1", few), ir.Formula("1")
	}
	if m.Stacked && held.Name == "left" {
		when += fmt.Sprintf(" && $items * (%s) <= %d", few, most)
	}
	if streamed.Name == "left" && streamed.AlongInner && !held.AlongInner && !m.Kernel.Varies(m.M) {
		// A team's reads of four columns are far apart, and a tile takes them faster.
		when += fmt.Sprintf(" && !(%s == 4 && %s >= 128 && %s)", few, m.tall(), m.fewColumns())
	}
	p := m.add(template, "%s", when)
	if p == nil {
		return
	}
	pr := m.product
	pr.Streamed, pr.Held = streamed, held
	p.Data = pr
	p.Define("FEW", "%s", few)
	p.Define("BLOCK", "min(%s, $maxBlock, 512)", m.Knob("block", "256"))
	outer := "$" + streamed.Outer
	if streamed.AlongInner {
		p.Summary = "One operand is thin. A team of threads streams along the inner extent of the other."
		p.Define("PACK", "%s", kit.PackDividing(m.Variant, m.pack(m.Operands()...), m.K))
		p.Define("UNROLL", "%s", m.Knob("unroll", "where($PACK > 2 && $FEW > 1, 2, 4)"))
		p.Define("TEAM", "min($BLOCK, floorpow2($INNER / $PACK / $UNROLL))")
		m.splitInner(p, "narrow", "ceildiv($items * "+outer+", $BLOCK / $TEAM)", "$TEAM * $PACK * $UNROLL", "16")
		return
	}
	p.Summary = "One operand is thin. A group streams down a strip of the other."
	p.Define("PACK", "min(%s, floorpow2(32 / $FEW))", kit.PackDividing(m.Variant, m.pack(streamed.Slots...), long))
	p.Define("UNROLL", "%s", m.Knob("unroll", "where($FEW > 2, 4, 8)"))
	if m.Kernel.Varies(long) {
		p.Define("ACROSS", "min($BLOCK, 64)")
	} else {
		p.Define("ACROSS", "min($BLOCK, 32, ceilpow2(%s / $PACK))", outer)
	}
	m.splitInner(p, "flat", "$items * ceildiv("+outer+", $ACROSS * $PACK)", "$BLOCK / $ACROSS * $UNROLL", "16")
}
