package lower

import (
	"go/constant"
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A value is an operand. It is an expression, or else an array or struct that
// lies in memory, as one run for each of its scalar members.
type value struct {
	typ     *ir.Type
	expr    ir.Expr
	runs    []run
	entries *ir.Var   // the length, if the value is a whole buffer
	pitches []*ir.Var // how far apart the elements of a window's outer arrays lie
	fresh   bool      // a temporary that nothing else refers to
}

type run struct {
	memory *ir.Var
	at     ir.Expr // counts values of this type
}

func valueOf(e ir.Expr) value { return value{typ: e.Type(), expr: e} }

func inMemory(t *ir.Type, runs []run) value {
	if len(runs) > 0 && (t.IsScalar() || t == runs[0].memory.Of) {
		return valueOf(&ir.Element{Memory: runs[0].memory, At: runs[0].at})
	}
	return value{typ: t, runs: runs}
}

func (v value) length() ir.Expr {
	if v.entries != nil {
		return v.entries
	}
	return v.typ.Len.Expr()
}

// element takes an index that is known to be in range.
func (v value) element(i ir.Expr) value {
	if v.expr != nil {
		return valueOf(&ir.Index{X: v.expr, At: i})
	}
	if v.pitches != nil {
		return v.windowElement(i)
	}
	runs := slices.Clone(v.runs)
	for k, r := range runs {
		if path, ok := r.at.(*ir.Path); ok {
			runs[k].at = &ir.Path{Indexes: append(slices.Clip(path.Indexes), i)}
		} else {
			runs[k].at = plus(times(r.at, v.length()), i)
		}
	}
	return inMemory(v.typ.Elem, runs)
}

// windowElement counts at in scalars, as a window is part of a larger grid.
func (v value) windowElement(i ir.Expr) value {
	inner := v.pitches[min(1, len(v.pitches)):]
	if len(v.pitches) > 0 {
		i = times(v.pitches[0], i)
	} else {
		for t := v.typ.Elem; t.Kind == ir.Array && t != v.runs[0].memory.Of; t = t.Elem {
			i = times(i, t.Len.Expr())
		}
	}
	element := inMemory(v.typ.Elem, []run{{v.runs[0].memory, plus(v.runs[0].at, i)}})
	element.pitches = inner
	return element
}

// plus and times work out places in memory, which cannot wrap.
func plus(x, y ir.Expr) ir.Expr { return folded(token.ADD, 0, x, y) }

func times(x, y ir.Expr) ir.Expr { return folded(token.MUL, 1, x, y) }

func folded(op token.Token, identity int64, x, y ir.Expr) ir.Expr {
	a, xKnown := ir.IntValue(x)
	b, yKnown := ir.IntValue(y)
	switch {
	case xKnown && yKnown:
		return &ir.Const{Of: ir.Int, Value: constant.BinaryOp(constant.MakeInt64(a), op, constant.MakeInt64(b))}
	case xKnown && a == identity, yKnown && b == 0 && op == token.MUL:
		return y
	case yKnown && b == identity, xKnown && a == 0 && op == token.MUL:
		return x
	}
	return &ir.Binary{Op: op, X: x, Y: y, Tame: true}
}

func (v value) field(i int) value {
	if v.expr != nil {
		return valueOf(&ir.Select{X: v.expr, Field: i})
	}
	runs, t := v.runs, v.typ.Fields[i].Type
	for _, earlier := range v.typ.Fields[:i] {
		runs = runs[runsOf(earlier.Type, runs):]
	}
	return inMemory(t, runs[:runsOf(t, runs)])
}

// runsOf counts the leading runs that hold a value of a type.
func runsOf(t *ir.Type, runs []run) (count int) {
	switch {
	case len(runs) == 0 || runs[0].memory.Role != ir.Grouped:
		return t.Scalars()
	case t == runs[0].memory.Of:
		return 1
	case t.Kind == ir.Array:
		return runsOf(t.Elem, runs)
	}
	for _, field := range t.Fields {
		count += runsOf(field.Type, runs[count:])
	}
	return count
}

// declare makes a variable that starts as a copy of init, or as zero if that is nil.
func (l *lowerer) declare(name string, t *ir.Type, init *value) value {
	if init != nil && init.fresh {
		adopted := *init
		adopted.fresh = false
		if v, ok := adopted.expr.(*ir.Var); ok {
			v.Name = name
		}
		return adopted
	}
	if l.actsForGroup() && isLarge(t) {
		return l.declareForGroup(name, t, init)
	}
	if l.spills(t) {
		v := inMemory(t, l.allocate(name, t, ir.Fixed(1)))
		if init == nil {
			l.forScalars(v, v, func(to, _ ir.Expr) { l.emit(&ir.Assign{To: to, Value: ir.Zero(to.Type())}) })
		} else {
			l.store(v, *init)
		}
		return v
	}
	return l.declareVariable(name, t, init)
}

// declareVariable is declare for a value that does not go to memory.
func (l *lowerer) declareVariable(name string, t *ir.Type, init *value) value {
	v := &ir.Var{Name: name, Of: t}
	if init != nil && init.expr != nil {
		l.emit(&ir.Declare{Var: v, Value: init.expr})
		return valueOf(v)
	}
	l.emit(&ir.Declare{Var: v})
	if init != nil {
		l.store(valueOf(v), *init)
	}
	return valueOf(v)
}

func (l *lowerer) zero(t *ir.Type) value {
	if t.IsScalar() {
		return valueOf(ir.Zero(t))
	}
	return l.temporary("zero", t, nil)
}

// temporary is declare for a value that its user may take over.
func (l *lowerer) temporary(name string, t *ir.Type, init *value) value {
	v := l.declare(name, t, init)
	v.fresh = true
	return v
}

// allocate sets scratch memory aside for count values, or takes that of a block which has ended.
func (l *lowerer) allocate(name string, t *ir.Type, count ir.Extent) []run {
	switch t.Kind {
	case ir.Array:
		return l.allocate(name, t.Elem, l.Extent(ir.Formula("(%s) * (%s)", count, t.Len)))
	case ir.Struct:
		var runs []run
		for _, field := range t.Fields {
			runs = append(runs, l.allocate(name+"_"+field.Name, field.Type, count)...)
		}
		return runs
	}
	memory := &ir.Var{Name: name, Of: t, Role: ir.Scratch, Slot: l.scratches, Memory: true, Len: count, Written: true}
	if i := slices.IndexFunc(l.spare, func(v *ir.Var) bool { return v.Of == t && v.Len.String() == count.String() }); i >= 0 {
		memory = l.spare[i]
		l.spare = slices.Delete(l.spare, i, i+1)
	}
	l.scratches, l.inUse, l.host.needsBody = l.scratches+1, append(l.inUse, memory), true
	if l.round != nil {
		l.round.own[memory] = true
	}
	return []run{{memory, ir.Zero(ir.Int)}}
}

func (l *lowerer) store(to, from value) {
	if to.expr == nil && l.actsForGroup() {
		l.copyTogether(to, l.addressable(from))
		return
	}
	// The marking form tests each scalar that it scatters.
	if to.expr == nil || from.expr == nil || l.Kernel.Jittered && l.isEffectTarget(ir.Root(to.expr)) {
		l.forScalars(to, from, func(to, from ir.Expr) { l.emit(&ir.Assign{To: to, Value: from}) })
	} else if to.expr != from.expr {
		l.emit(&ir.Assign{To: to.expr, Value: from.expr})
	}
}

// forScalars emits loops that visit the scalars of two values of one type in step.
func (l *lowerer) forScalars(a, b value, visit func(a, b ir.Expr)) {
	a, b = l.addressable(a), l.addressable(b)
	switch a.typ.Kind {
	case ir.Array:
		loop := l.countTo(a.length(), "i")
		i := loop.Init.Var
		loop.Body = l.capture(func() { l.forScalars(a.element(i), b.element(i), visit) })
		l.emit(loop)
	case ir.Struct:
		for i, field := range a.typ.Fields {
			if !field.Blank {
				l.forScalars(a.field(i), b.field(i), visit)
			}
		}
	default:
		visit(a.expr, b.expr)
	}
}

// addressable makes sure that taking parts of v does not work it out again.
func (l *lowerer) addressable(v value) value {
	if v.expr != nil && !v.typ.IsScalar() && ir.Root(v.expr) == nil && !ir.IsInTable(v.expr) {
		return l.temporary("value", v.typ, &v)
	}
	return v
}

// load returns a value as an expression. Its type must not spill.
func (l *lowerer) load(v value) ir.Expr {
	if v.expr == nil {
		v.fresh = false
		return l.declare("value", v.typ, &v).expr
	}
	return v.expr
}

func (l *lowerer) loadAll(values []value) (exprs []ir.Expr) {
	for _, v := range values {
		exprs = append(exprs, l.load(v))
	}
	return exprs
}

// snapshot returns a value that later assignments leave alone.
func (l *lowerer) snapshot(name string, v value) value {
	if v.fresh || l.isSteady(v.expr) {
		return v
	}
	if v.typ.IsScalar() {
		return valueOf(l.variable(name, v.expr))
	}
	return l.temporary(name, v.typ, &v)
}

// variable puts a scalar in a variable of its own, which is never assigned.
func (l *lowerer) variable(name string, e ir.Expr) *ir.Var {
	v := &ir.Var{Name: name, Of: e.Type()}
	l.emit(&ir.Declare{Var: v, Value: e})
	l.steady[v], l.spans[v] = true, l.spanOf(e)
	return v
}

// reusable returns a scalar that is cheap to mention twice.
func (l *lowerer) reusable(name string, e ir.Expr) ir.Expr {
	switch e.(type) {
	case *ir.Var, *ir.Const, *ir.Size:
		return e
	}
	return l.variable(name, e)
}

func (l *lowerer) isSteady(e ir.Expr) bool {
	switch e := e.(type) {
	case *ir.Const, *ir.Size, *ir.Table:
		return true
	case *ir.Var:
		return l.steady[e]
	}
	return false
}
