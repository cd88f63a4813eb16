package lower

import (
	"fmt"
	"go/token"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// maxProducts bounds the calls of dot, each of which needs registers for its sums.
const maxProducts = 8

// A factor is an operand as a call of dot has it.
type factor struct {
	value      ir.Expr
	transposed bool
}

// splitProduct cuts a body into the operands of its calls of dot, and the rest.
func (l *lowerer) splitProduct(steps []*step) *ir.Program {
	calls := slices.DeleteFunc(slices.Clone(l.calls), func(c *collective) bool { return c.name == partScaled })
	if len(calls) == 0 {
		l.refuse(l.Body.Body, "the body of a %s must call dot", l.Kernel.Op.Text)
	} else if len(calls) > maxProducts {
		counting := ""
		if len(slices.CompactFunc(slices.Clone(calls), func(a, b *collective) bool { return a.node == b.node })) < len(calls) {
			counting = ", and a call on complex numbers counts as four"
		}
		l.refuse(calls[maxProducts].node, "a body calls dot at most %d times%s; split the kernel", maxProducts, counting)
	}
	s := l.newSplitter(steps)
	p := s.program
	var factors [2][]factor
	for _, dot := range l.calls {
		var places [2]int
		for side, operands := range []*[]ir.Operand{&p.Lefts, &p.Rights} {
			f := factor{s.asAtCall(dot, dot.operands[side]), dot.transposed[side]}
			if places[side] = slices.IndexFunc(factors[side], f.equal); places[side] < 0 {
				places[side], factors[side] = len(factors[side]), append(factors[side], f)
				name := numbered([]string{"left", "right"}[side], places[side])
				*operands = append(*operands, ir.Operand{Stage: s.operand(name, dot, f.value), Transposed: f.transposed})
			}
		}
		dot.level = slices.IndexFunc(p.Products, func(other ir.Product) bool { return places == [2]int{other.Left, other.Right} })
		if dot.level < 0 {
			dot.level = len(p.Products)
			p.Products = append(p.Products, ir.Product{Left: places[0], Right: places[1], MultiplyAdd: l.multiplyAdd(dot)})
			s.callsAt[dot.level] = []*collective{dot}
			s.addLevel(dot.level)
		}
		if dot.name == "dotScaled" {
			p.Products[dot.level].Grows = true
		}
	}
	var inOperands []map[*ir.Var]bool
	for _, operand := range slices.Concat(p.Lefts, p.Rights) {
		inOperands = append(inOperands, ir.Mentions(operand.Stage.Body))
	}
	wanted := l.ownOutputs()
	s.addSources(1, wanted)
	used := maps.Clone(wanted)
	allowed := func(st *step) bool {
		return usesOnly(st, used) || !slices.ContainsFunc(inOperands, func(vars map[*ir.Var]bool) bool { return usesOnly(st, vars) })
	}
	p.Item = ir.NewStage("item", s.addOrder(1, s.slice(1, nil, wanted, allowed), allowed))
	return p
}

func numbered(name string, n int) string { return strings.TrimSuffix(fmt.Sprint(name, n), "0") }

// asAtCall keeps an operand in a variable of its own if the body goes on to change what it uses.
func (s *splitter) asAtCall(dot *collective, e ir.Expr) ir.Expr {
	at := slices.IndexFunc(s.steps, func(st *step) bool { return st.call == dot })
	kept := &ir.Declare{Var: &ir.Var{Name: "operand", Of: e.Type()}, Value: e}
	used := ir.Mentions([]ir.Stmt{kept})
	if !slices.ContainsFunc(s.steps[at:], func(st *step) bool { return intersects(st.writes, used) }) {
		return e
	}
	s.steps = slices.Insert(s.steps, at, &step{stmt: kept, line: s.steps[at].line, writes: map[*ir.Var]bool{kept.Var: true}})
	return kept.Var
}

// equal is true of one expression over the very same variables.
func (f factor) equal(other factor) bool {
	variables := func(e ir.Expr) (all []*ir.Var) {
		ir.WalkExpr(e, func(e ir.Expr) {
			if v, ok := e.(*ir.Var); ok {
				all = append(all, v)
			}
		})
		return all
	}
	return slices.Equal(variables(f.value), variables(other.value)) && reflect.DeepEqual(f, other)
}

func (s *splitter) operand(name string, dot *collective, e ir.Expr) *ir.Func {
	stage := s.valueAt(0, name, e)
	if slices.ContainsFunc(stage.Params, func(v *ir.Var) bool { return v.Role == ir.ItemIndex || v.Role == ir.Coord }) {
		s.refuse(dot.node, "an operand of dot serves many elements of the output, so it cannot use index() or coord()")
	}
	return stage
}

func (l *lowerer) multiplyAdd(dot *collective) *ir.Func {
	t := dot.result.Var.Of
	sum, a, b := &ir.Var{Name: "sum", Of: t}, &ir.Var{Name: "a", Of: t}, &ir.Var{Name: "b", Of: t}
	product := &ir.Binary{Op: token.MUL, X: a, Y: b, Rounded: t.Kind == ir.Float && l.Kernel.Math == "exact"}
	return returning(numbered("multiplyAdd", dot.level), nil, &ir.Binary{Op: token.ADD, X: sum, Y: product}, sum, a, b)
}

// usesOnly ignores lengths, which checks use beside what they guard.
func usesOnly(st *step, vars map[*ir.Var]bool) bool {
	for v := range ir.Mentions([]ir.Stmt{st.stmt}) {
		if !vars[v] && v.Role != ir.Entries {
			return false
		}
	}
	return true
}
