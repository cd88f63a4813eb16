package op

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/lower"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

var matmulOp = plan.Op{
	Name:      "matmul",
	Flow:      lower.Multiplying,
	ByElement: true,
	Axes:      3,
	Knobs:     []plan.Knob{blockKnob, unrollKnob, {Name: "step", Min: 4, Max: 32}},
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
	forms{varying: true}.check(k, errs)
	checkFlatShape(k, errs)
	if len(*errs) > 0 {
		return
	}
	for _, arg := range k.Args {
		if arg.PerItem() && arg.Writes() && len(arg.Dims) != 2 {
			errs.Addf(arg.Pos, "an output of a matmul is a matrix, as in out [][M][N]T; for a vector, make an extent 1")
		} else if isArray(arg) && len(arg.Dims) > 2 {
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
	m := matmulPlanner{v, pr, frameFits(v), stateBytes(v.Program.Levels[0])}
	if !v.Kernel.Varies(m.M) {
		m.planStaged()
	}
	m.planThin(m.Left, m.Right, m.M, m.N)
	m.planThin(m.Right, m.Left, m.N, m.M)
	if m.bytes <= 4 {
		m.planTiles(true)
	}
	m.planTiles(false)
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
		if isByRow(arg) {
			p.Elements[slot] = "@_buf[batch]"
		} else if isArray(arg) && len(arg.Dims) == 1 {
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
	return packOf(m.Variant, func(arg spec.Arg) bool {
		return slices.ContainsFunc(slots, func(slot int) bool { return m.Kernel.Args[slot].Name == arg.Name })
	})
}

func (m matmulPlanner) planStaged() {
	p := m.add("matmul staged", "!$cpu && max(%s, %s) <= 64 && (%s) * (%[2]s) <= 4096", m.M, m.N, m.K)
	if p == nil {
		return
	}
	p.Summary = "A group moves whole products through shared memory. A thread, or a team of threads, works one out in registers."
	rows, bytes := stagedRows(m.Variant, hasOwnArray)
	p.Define("STAGED", "max(1, %s)", bytes)
	// A thread has 4 by 4 sums, or fewer where that would leave too few threads for the memory in use.
	// It has more in a large product whose odd rows keep it from reading several factors at once.
	p.Define("USUAL", "where($STAGED <= 256 * ceildiv($ROWS, 4) * ceildiv($COLS, 4), 4, where($STAGED <= 64 * $ROWS * $COLS, 2, 1))")
	p.Define("SIDE", "where(min($ROWS, $COLS) > 48 && ($COLS | $INNER) %% 4 != 0, 6, $USUAL)")
	p.Define("DOWN", "ceildiv($ROWS, $SIDE)")
	p.Define("ACROSS", "ceildiv($COLS, $SIDE)")
	p.Define("HEIGHT", "ceildiv($ROWS, $DOWN)")
	p.Define("WIDTH", "ceildiv($COLS, $ACROSS)")
	p.Define("BLOCK", "min($maxBlock, max(%s, ceilpow2($DOWN * $ACROSS)))", m.Knob("block", "128"))
	p.Define("MOST", "max(1, min($BLOCK / ($DOWN * $ACROSS), %d / $STAGED))", leastShared-16*len(rows))
	// A multiple of 4 products makes each tile start at a multiple of 16 bytes.
	p.Define("TILE", "where($MOST > 4, $MOST / 4 * 4, $MOST)")
	definePitches(m.Variant, p, rows)
	p.Staged = rows
	p.AddPass("staged", "$BLOCK", "ceildiv($items, $TILE)", "items")
	p.Require("$DOWN * $ACROSS <= min($BLOCK, 256) && $TILE * $DOWN * $ACROSS >= min($BLOCK, 32) / 2 && $STAGED + %d <= $maxShared", 16*len(rows))
}

// splitInner cuts the inner extent into parts of whole steps, so that few outputs still fill a GPU.
func (m matmulPlanner) splitInner(p *plan.Plan, name, groups, step string, perUnit int, args ...string) {
	p.Let("count", "%s", groups)
	p.Let("span", "%s * max(4, ceildiv($INNER, %[1]s * max(1, $units * %d / max(1, $count))))", step, perUnit)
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
		p.Define("PACK", "%s", packDividing(m.Variant, m.pack(m.Operands()...), m.K))
		p.Define("UNROLL", "%s", m.Knob("unroll", "where($PACK > 2 && $FEW > 1, 2, 4)"))
		p.Define("TEAM", "min($BLOCK, floorpow2($INNER / $PACK / $UNROLL))")
		m.splitInner(p, "narrow", "ceildiv($items * "+outer+", $BLOCK / $TEAM)", "$TEAM * $PACK * $UNROLL", 16)
		return
	}
	p.Summary = "One operand is thin. A group streams down a strip of the other."
	p.Define("PACK", "min(%s, floorpow2(32 / $FEW))", packDividing(m.Variant, m.pack(streamed.Slots...), long))
	p.Define("UNROLL", "%s", m.Knob("unroll", "where($FEW > 2, 4, 8)"))
	if m.Kernel.Varies(long) {
		p.Define("ACROSS", "min($BLOCK, 64)")
	} else {
		p.Define("ACROSS", "min($BLOCK, 32, ceilpow2(%s / $PACK))", outer)
	}
	m.splitInner(p, "flat", "$items * ceildiv("+outer+", $ACROSS * $PACK)", "$BLOCK / $ACROSS * $UNROLL", 16)
}

func (m matmulPlanner) planTiles(large bool) {
	when := "!$cpu && $maxBlock >= 64"
	block, across, height, width, step := 256, "where($COLS <= 32 || $BLOCK < 256, 8, 16)", 4, 4, 16
	if large {
		block, across, height, width, step = 128, "16", 16, 8, 8
		// Large tiles reuse more, but only pay where they are well filled and there is one for each multiprocessor.
		tall := m.M.String()
		if m.Stacked {
			tall = fmt.Sprintf("$items * (%s)", m.M)
		}
		when = fmt.Sprintf("!$cpu && $maxBlock >= 128 && %s > 64 && %s > 64 && $items * (%s) * (%[2]s) / 16384 >= $units", tall, m.N, m.M)
		// They have no registers to spare for the second sum that keeps a very long one accurate.
		when += fmt.Sprintf(" && %s <= 1 << 15", m.K)
	}
	p := m.add("matmul tiles", "%s", when)
	if p == nil {
		return
	}
	p.Summary = "A thread keeps a block of sums in registers. Slices of both operands pass through shared memory, " +
		"and the next is loaded while one is multiplied."
	lines := []*formula.Formula{m.N, m.Left.extents(m.M, m.K)[1], m.Right.extents(m.N, m.K)[1]}
	p.Define("PACK", "%s", packDividing(m.Variant, min(4, m.pack(m.Arrays...)), lines...))
	p.Define("BLOCK", "min(%d, $maxBlock)", block)
	p.Define("ACROSS", "%s", across)
	p.Define("HEIGHT", "%d", height)
	p.Define("WIDTH", "%d", width)
	p.Define("TALL", "$BLOCK / $ACROSS * $HEIGHT")
	p.Define("WIDE", "$ACROSS * $WIDTH")
	p.Define("STEP", "min(%s, floorpow2($maxShared / (2 * %d * ($TALL + $WIDE + 8))))", m.Knob("step", "%d", step), m.bytes)
	p.Define("BAND", "8")
	m.letRows(p, m.Stacked)
	tiles := "$batches * ceildiv($rows, $TALL) * ceildiv($COLS, $WIDE)"
	if large {
		p.AddPass("tiles", "$BLOCK", tiles, "rows")
		return
	}
	split := m.product
	split.Split = true
	p.Data = split
	m.splitInner(p, "tiles", tiles, "128", 2, "rows")
}
