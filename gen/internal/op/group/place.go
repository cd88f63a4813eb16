package group

import (
	"go/token"
	"math"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// The constants of a plan that its program depends on.
var (
	teamSize  = formula.Name("$TEAM")
	teamSlots = formula.Name("$SLOTS")
	padded    = formula.Name("$PADDED")
)

// bankBytes is the width of all banks of shared memory together.
const bankBytes = 128

// A placement says where each of a group's arrays is.
type placement struct {
	uses map[*ir.Var]use
	// owned holds a thread's own entries of each array of which round t touches only entry t.
	owned map[*ir.Var]*ir.Var
	cells map[*ir.Var]*ir.Var // see cellFor
	made  int
}

// distribute returns what each thread of a team runs. If near is set, that keeps entries in
// registers and copies inputs, and otherwise it takes as little memory as it can.
func distribute(v *plan.Variant, near bool) (*ir.Program, *placement) {
	p := &placement{uses: usesIn(v.Program.Item.Body), owned: map[*ir.Var]*ir.Var{}, cells: map[*ir.Var]*ir.Var{}}
	body := v.Program.Item.Body
	if near {
		body = p.withStaging(v)
		p.uses = usesIn(body)
		p.own(v)
	}
	s := newSpreader(p)
	body, _ = fencer{s, v.Kernel.Args}.sequence(s.stmts(body), nil)
	item := ir.NewStage("item", s.addressed(body))
	if item.Faults {
		item.Params = append(item.Params, s.fault)
		if plan.Param(item, ir.ItemIndex, plan.AnySlot) == nil {
			item.Params = append(item.Params, &ir.Var{Name: "item", Of: ir.Int, Role: ir.ItemIndex})
		}
	}
	return &ir.Program{Setup: v.Program.Setup, Item: item}, p
}

// newMemory numbers it after any of the body's own.
func (p *placement) newMemory(name string, of *ir.Type, dims ...ir.Extent) *ir.Var {
	p.made++
	return &ir.Var{Name: name, Of: of, Role: ir.Grouped, Slot: math.MaxInt32/2 + p.made, Memory: true, Dims: dims, Written: true}
}

func (p *placement) own(v *plan.Variant) {
	for memory, u := range p.uses {
		if memory.Role != ir.Grouped || u.shared {
			continue
		}
		entry := elements(memory.Dims[1:])
		if isAtMost(v, entry.Mul(memory.Of.Size()), tuning.ownedBytes) {
			length := ir.Extent{Formula: steps(memory.Dims[0].Formula).Mul(entry), Min: 1, Max: math.MaxInt64}
			p.owned[memory] = &ir.Var{Name: memory.Name, Of: ir.ArrayOf(length, memory.Of)}
		}
	}
}

// isAtMost reports whether a number keeps to a limit at the largest sizes.
func isAtMost(v *plan.Variant, n *formula.Formula, limit int64) bool {
	largest, known := n.Fold(v.Largest()).Constant()
	return known && largest <= limit
}

func (p *placement) isOwned(memory *ir.Var) bool { return p.owned[memory] != nil }

func elements(dims []ir.Extent) *formula.Formula {
	count := formula.Number(1)
	for _, dim := range dims {
		count = count.Mul(dim.Formula)
	}
	return count
}

// steps is how many rounds of a count the first thread runs. C has no ceildiv.
func steps(count *formula.Formula) *formula.Formula { return count.Add(teamSize).Sub(1).Div(teamSize) }

// pitched gives rows an odd length if rounds go down the columns, which then lie in different banks.
func (p *placement) pitched(memory *ir.Var) []ir.Extent {
	last := len(memory.Dims) - 1
	if last < 1 || memory.Role != ir.Grouped || !p.uses[memory].scattered {
		return memory.Dims
	}
	return append(memory.Dims[:last:last], ir.Extent{Formula: formula.Apply("|", memory.Dims[last].Formula, padded)})
}

// skew gives a scattered array of one dimension a gap after every so many elements, so that strides of powers of two reach all banks.
func (p *placement) skew(memory *ir.Var) (every, gap int64) {
	bytes, _ := memory.Of.Size().Constant()
	if len(memory.Dims) != 1 || memory.Role != ir.Grouped || !p.uses[memory].scattered || bytes != kit.FloorPow2(bytes) || bytes > kit.VectorBytes {
		return 1, 0
	}
	return bankBytes / bytes, max(1, kit.RegisterBytes/bytes)
}

// length counts the elements that some memory takes.
func (p *placement) length(memory *ir.Var) *formula.Formula {
	length := elements(p.pitched(memory))
	if every, gap := p.skew(memory); gap > 0 {
		return length.Add(length.Div(every).Mul(gap, padded))
	}
	return length
}

func tame(x ir.Expr, op token.Token, y ir.Expr) ir.Expr {
	if n, _ := ir.IntValue(y); n == 1 && op == token.MUL {
		return x
	}
	return &ir.Binary{Op: op, X: x, Y: y, Tame: true}
}

func flatten(indexes []ir.Expr, dims []ir.Extent) ir.Expr {
	if len(indexes) == 0 {
		return ir.Zero(ir.Int)
	}
	at := indexes[0]
	for axis := 1; axis < len(dims); axis++ {
		whole := dividend(at, token.QUO, dims[axis])
		if whole == nil || whole != dividend(indexes[axis], token.REM, dims[axis]) {
			whole = tame(tame(at, token.MUL, dims[axis].Expr()), token.ADD, indexes[axis])
		}
		at = whole
	}
	return at
}

// dividend is x, if e is x divided by an extent with this operator.
func dividend(e ir.Expr, op token.Token, extent ir.Extent) ir.Expr {
	division, ok := e.(*ir.Binary)
	if !ok || division.Op != op {
		return nil
	}
	n, fixed := ir.IntValue(division.Y)
	if size, ok := division.Y.(*ir.Size); ok && size.Extent.String() == extent.String() || fixed && formula.Number(n).String() == extent.String() {
		return division.X
	}
	return nil
}

// addressed works out where each element is, and which rounds a thread runs.
func (s *spreader) addressed(body []ir.Stmt) []ir.Stmt {
	return s.locate(ir.Rewrite(body, func(stmt ir.Stmt) ir.Stmt {
		if allot, ok := stmt.(*ir.Allot); ok && s.isOwned(allot.Memory) {
			return &ir.Declare{Var: s.owned[allot.Memory]}
		} else if ok {
			return nil
		} else if ir.RoundsOf(stmt) != nil {
			return s.inSteps(stmt.(*ir.Loop))
		}
		return stmt
	}, func(post *ir.Assign) *ir.Assign { return post }), nil)
}

// locate replaces each Path by a place in memory, or in the thread's own entries.
func (p *placement) locate(stmts []ir.Stmt, step *ir.Var) []ir.Stmt {
	return ir.Substitute(stmts, func(e ir.Expr) ir.Expr {
		element, ok := e.(*ir.Element)
		if !ok {
			return e
		}
		path, ok := element.At.(*ir.Path)
		if !ok {
			return e
		}
		if own := p.owned[element.Memory]; own != nil {
			return &ir.Index{X: own, At: flatten(append([]ir.Expr{step}, path.Indexes[1:]...), element.Memory.Dims)}
		}
		at := flatten(path.Indexes, p.pitched(element.Memory))
		if every, gap := p.skew(element.Memory); gap > 0 {
			gaps := tame(&ir.Convert{To: ir.Uint32, X: at, Tame: true}, token.QUO, ir.Integer(ir.Uint32, every))
			at = tame(at, token.ADD, tame(&ir.Convert{To: ir.Int, X: gaps, Tame: true}, token.MUL, ir.Extent{Formula: padded.Mul(gap)}.Expr()))
		}
		return &ir.Element{Memory: element.Memory, At: at}
	})
}
