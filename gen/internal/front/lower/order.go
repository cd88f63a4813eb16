package lower

import (
	"go/ast"
	"go/constant"
	"go/token"
	"maps"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

const maxKeyBits = 128

// An ordering is the call of order, whose keys stand in one variable.
type ordering struct {
	key  *ir.Var
	bits int64
}

// A rank is an unsigned number of some bits, which rises with a key.
type rank struct {
	value *ir.Var
	bits  int64
}

// order joins its keys' ranks into words of 32 bits, the least significant first.
func (l *lowerer) order(e *ast.CallExpr) {
	l.refuseMisplacedCall("order", e)
	if l.ordering != nil {
		l.refuse(e, "order stands once in a body; give the one call all the keys")
	}
	var ranks []rank
	var bits int64
	for _, arg := range e.Args {
		r := l.rank(arg)
		ranks = append(ranks, r)
		if bits += r.bits; bits > maxKeyBits {
			l.refuse(arg, "with this one the keys take %d bits, and the limit is %d", bits, maxKeyBits)
		}
	}
	words := (bits + 31) / 32
	key := l.declare("key", l.intern("key", ir.ArrayOf(ir.Fixed(words), ir.Uint32)), nil).expr.(*ir.Var)
	for w := range words {
		var word ir.Expr
		start := bits - 32*w // of each rank in turn, counted from the word's lowest bit
		for _, r := range ranks {
			if start -= r.bits; start < 32 && start+r.bits > 0 {
				part := l.convert(ir.Uint32, shifted(r.value, token.SHR, -start))
				if part = shifted(part, token.SHL, start); word != nil {
					part = &ir.Binary{Op: token.OR, X: word, Y: part}
				}
				word = part
			}
		}
		l.emit(&ir.Assign{To: &ir.Index{X: key, At: ir.Integer(ir.Int, w)}, Value: word})
	}
	l.ordering = &ordering{key, bits}
}

func shifted(x ir.Expr, op token.Token, by int64) ir.Expr {
	if by <= 0 {
		return x
	}
	return &ir.Binary{Op: op, X: x, Y: ir.Integer(ir.Int, by), Tame: true}
}

func (l *lowerer) rank(e ast.Expr) rank {
	if call, ok := ast.Unparen(e).(*ast.CallExpr); ok && l.Builtin(call) == "descending" {
		r := l.rank(call.Args[0])
		return rank{l.variable("rank", &ir.Binary{Op: token.XOR, X: r.value, Y: lowBits(r.value.Of, r.bits)}), r.bits}
	}
	v := l.value(e)
	if !v.typ.IsScalar() {
		l.refuse(e, "a key is a number or a boolean; list the parts of this one")
	}
	x, bits, t := l.reusable("key", l.notConstant(v.expr)), v.typ.Bits(), ir.Uint32
	if bits > 32 {
		t = ir.Uint64
	}
	where := func(c, a, b ir.Expr) ir.Expr { return &ir.Builtin{Name: "where", Args: []ir.Expr{c, a, b}, Result: t} }
	sign := &ir.Const{Of: t, Value: constant.MakeUint64(1 << (bits - 1))}
	switch v.typ.Kind {
	case ir.Boolean:
		return rank{l.variable("rank", where(x, ir.Integer(t, 1), ir.Zero(t))), 1}
	case ir.Unsigned:
		return rank{l.variable("rank", l.convert(t, x)), bits}
	case ir.Signed:
		return rank{l.variable("rank", &ir.Binary{Op: token.AND, X: &ir.Binary{Op: token.XOR, X: l.convert(t, x), Y: sign}, Y: lowBits(t, bits)}), bits}
	}
	loaded, _ := x.(*ir.Var)
	if loaded == nil || loaded.Role != ir.Argument || !l.steady[loaded] {
		loaded, x = nil, l.jittered(x)
	}
	// All NaNs tie, since their bits may differ between devices.
	raw := l.variable("bits", &ir.Builtin{Name: v.typ.Name + "bits", Args: []ir.Expr{x}, Result: t})
	negative := &ir.Unary{Op: token.SUB, X: shifted(raw, token.SHR, bits-1)} // all ones, in fewer instructions than a choice
	rising := &ir.Binary{Op: token.XOR, X: raw, Y: &ir.Binary{Op: token.OR, X: negative, Y: sign}}
	ranked := where(&ir.Builtin{Name: "isnan", Args: []ir.Expr{x}, Result: ir.Bool}, ir.Zero(t), rising)
	var unused int64
	if loaded != nil && l.Kernel.Args[loaded.Slot].PerItem() {
		unused = int64(v.typ.Digits - l.Stored(l.Kernel.Args[loaded.Slot]).Digits) // those of a 16-bit float as loaded
	}
	return rank{l.variable("rank", shifted(ranked, token.SHR, unused)), bits - unused}
}

func lowBits(t *ir.Type, bits int64) ir.Expr {
	return &ir.Const{Of: t, Value: constant.MakeUint64(1<<bits - 1)}
}

// splitOrder cuts a body that makes no other collective call into its key and the rest.
func (l *lowerer) splitOrder(steps []*step, writeBack []ir.Stmt) *ir.Program {
	if l.ordering == nil {
		l.refuse(l.Body.Body, "the body of a %s must call order; without that, use %s", l.Kernel.Op.Text, l.plainOp())
	}
	s := l.newSplitter(steps)
	s.program.Item = ir.NewStage("item", l.finished(s.addOrder(0, s.slice(0, nil, l.ownOutputs(), anyStep), anyStep), writeBack))
	return s.program
}

// addOrder gives the program its Order, if the body calls order, for when the levels below one are combined.
// It takes the statements of the Item stage, as sliced with allowed, and returns what is left for that stage.
func (s *splitter) addOrder(level int, item []ir.Stmt, allowed func(*step) bool) []ir.Stmt {
	if s.ordering == nil {
		return item
	}
	key := s.ordering.key
	s.program.Order = &ir.Order{Type: key.Of, Bits: s.ordering.bits}
	if s.Selects {
		item, s.program.Order.Effects = s.withoutEffects(item), s.effects(level, allowed)
	}
	last := len(s.steps)
	for !s.steps[last-1].writes[key] {
		last--
	}
	upToCall := *s
	upToCall.steps = s.steps[:last] // a later return must not skip the key
	s.program.Order.Key = upToCall.valueAt(level, "key", key)
	return item
}

// valueAt makes a stage that just works out a value, as its Share, once the levels below one are combined.
// A check belongs to it if it tests only what the value may use.
func (s *splitter) valueAt(level int, name string, e ir.Expr) *ir.Func {
	share := &ir.Var{Name: name, Of: e.Type(), Role: ir.Share, Written: true}
	last := []ir.Stmt{&ir.Assign{To: share, Value: e}}
	wanted := ir.Mentions(last)
	s.addSources(level, wanted)
	used := maps.Clone(wanted)
	return ir.NewStage(name, append(s.withoutEffects(s.slice(level, nil, wanted, func(st *step) bool { return usesOnly(st, used) })), last...))
}

// effects is the body without its results, or nil if that does nothing.
func (s *splitter) effects(level int, allowed func(*step) bool) *ir.Func {
	targets := s.ownOutputs()
	maps.DeleteFunc(targets, func(v *ir.Var, _ bool) bool { return !s.isEffectTarget(v) })
	idle := len(targets) == 0
	if stage := ir.NewStage("effects", s.slice(level, nil, targets, allowed)); stage.Faults || !idle {
		return stage
	}
	return nil
}

// neverFuses reports whether each float product is rounded. That gives plain arithmetic one order on all devices.
func (l *lowerer) neverFuses() bool { return l.Kernel.Math == "exact" || l.callsOrder }

// findOrder looks ahead for the call, which changes how the statements before it are lowered.
func (l *lowerer) findOrder() bool {
	for node := range ast.Preorder(l.Body) {
		if call, ok := node.(*ast.CallExpr); ok && l.Builtin(call) == "order" {
			return true
		}
	}
	return false
}
