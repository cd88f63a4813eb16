package lower

import (
	"go/ast"
	"go/token"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

func isAtomic(builtin string) bool { return strings.HasPrefix(builtin, ir.AtomicPrefix) }

// atomic lowers a call such as atomicAdd(&t[k], v). It is a statement, so calls keep their order and happen once.
func (l *lowerer) atomic(e *ast.CallExpr, alone bool) value {
	name := l.Builtin(e)
	var target *ast.Ident
	address, ok := ast.Unparen(e.Args[0]).(*ast.UnaryExpr)
	if ok && address.Op == token.AND {
		target = rootName(address.X)
	}
	switch l.modeOf(target) {
	case spec.Atomic:
	case spec.Accum:
		l.refuse(e.Args[0], "%s is an accum argument, whose updates need no call; write %[1]s[k] += v, or give it the form atomic", target.Name)
	default:
		l.refuse(e.Args[0], "%s takes an element of an argument of the form atomic []T, as in &t[k]", name)
	}
	call := &ir.Atomic{Op: strings.TrimPrefix(name, ir.AtomicPrefix), Pos: l.Pos(e)}
	call.On = l.place(address.X, false).expr.(*ir.Element)
	for _, arg := range e.Args[1:] {
		call.Args = append(call.Args, l.scalar(arg))
	}
	if l.emit(call); alone {
		return value{}
	}
	call.Result = &ir.Var{Name: "result", Of: l.typeOf(e)}
	l.steady[call.Result] = true
	return valueOf(call.Result)
}

// refuseRepeatedAtomics finds a call whose result is needed by a stage that may run again, or not at all.
func (l *lowerer) refuseRepeatedAtomics(steps []*step, own map[*ir.Var]bool) {
	racy, told := ir.NewRacy(), map[*ir.Atomic]bool{}
	refuse := func(call *ir.Atomic, user string) {
		if call != nil && !told[call] {
			told[call] = true
			l.errs.Addf(call.Pos, "%s%s must run exactly once, so %s; use a second kernel", ir.AtomicPrefix, call.Op, user)
		}
	}
	for _, st := range steps {
		if c := st.call; c != nil && (l.Flow.SeesTotals || l.Flow.Allows(flow.Scans|flow.Products)) {
			refuse(racy.Blame(c.operands...), "the operand of "+c.name+", which op: "+l.Kernel.Op.Text+" may work out several times, cannot depend on it")
		}
		racy.Follow(st.stmt)
	}
	if l.ordering == nil {
		return
	}
	refuse(racy.Vars[l.ordering.key], "the keys of order, which may be worked out several times, cannot depend on it")
	if !l.Selects {
		return
	}
	for _, v := range slices.SortedFunc(maps.Keys(own), func(a, b *ir.Var) int { return strings.Compare(a.Name, b.Name) }) {
		if !l.isEffectTarget(v) {
			refuse(racy.Vars[v], v.Name+", which a selection works out again for the items that it keeps, cannot depend on it")
		}
	}
}
