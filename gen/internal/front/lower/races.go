package lower

import (
	"fmt"
	"go/constant"
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// rehearsedRounds is how many of a loop's first rounds are searched for a race.
const rehearsedRounds = 8

// A rehearsal follows rounds as far as their counters alone decide what they do. So each race that it finds is one.
type rehearsal struct {
	shared  map[*ir.Var]bool
	changed map[*ir.Var]bool
	steady  map[*ir.Var]bool
	known   map[*ir.Var]term
	now     touch
	touches map[term][]touch // the first read and the first write of each place by each round
	race    []touch
}

// A term is the same for equal values. It is a constant.Value if that is known, text if it is merely the same
// in all rounds, and otherwise nil.
type term any

type touch struct {
	round  int64
	line   diag.Pos
	writes bool
	root   *ir.Var
}

func (l *lowerer) refuseRaces(r *round) {
	largest := map[string]int64{}
	for _, size := range l.Kernel.Sizes {
		largest[size.Name.Text] = size.Max
	}
	count, known := r.loop.Rounds.Count.Fold(largest).Constant()
	h := &rehearsal{shared: map[*ir.Var]bool{}, changed: ir.Writes(r.loop.Body), steady: l.steady, touches: map[term][]touch{}}
	for _, v := range r.loop.Rounds.Shared {
		h.shared[v] = true
	}
	for ; known && h.race == nil && h.now.round < min(count, rehearsedRounds); h.now.round++ {
		h.known = map[*ir.Var]term{r.loop.Init.Var: constant.MakeInt64(h.now.round)}
		h.follow(r.loop.Body)
	}
	if h.race == nil || h.race[0].line.Line == 0 {
		return
	}
	write, other := h.race[0], h.race[1]
	what, hint := "the same part of "+write.root.Name, "read it in a loop before this one, or write it in one after"
	if write.root.Of.IsScalar() && !write.root.Memory {
		what = write.root.Name
	}
	if other.writes {
		hint = "give each round its own element, let one round write, or use only += or the like on a variable that the loop does not read"
	}
	l.errs.Addf(write.line, "rounds run side by side, but round %d writes %s here that round %d %s on line %d; %s", write.round, what, other.round,
		map[bool]string{true: "writes", false: "reads"}[other.writes], other.line.Line, hint)
}

// follow reports whether the round is sure to go on after the statements.
func (h *rehearsal) follow(stmts []ir.Stmt) bool {
	for _, stmt := range stmts {
		if !h.step(stmt) {
			return false
		}
	}
	return true
}

func (h *rehearsal) step(stmt ir.Stmt) bool {
	switch s := stmt.(type) {
	case *ir.Line:
		h.now.line = s.Pos
	case *ir.Break, *ir.Continue:
		return false
	case *ir.Block:
		return h.follow(s.Body)
	case *ir.Assign:
		h.visit(s.Value, false)
		h.visit(s.To, true)
	case *ir.Declare:
		if h.visit(s.Value, false); h.steady[s.Var] {
			h.known[s.Var] = h.value(s.Value)
		}
	case *ir.If:
		h.visit(s.Cond, false)
		if holds, ok := h.value(s.Cond).(constant.Value); ok && constant.BoolVal(holds) {
			return h.follow(s.Then)
		} else if ok {
			return h.follow(s.Else)
		}
		return !ir.MayLeave(s)
	case *ir.Loop:
		if s.Init != nil {
			h.step(s.Init)
		}
		if holds, ok := h.value(s.Cond).(constant.Value); ok && constant.BoolVal(holds) {
			h.follow(s.Body) // its first iteration
		}
		return !ir.MayLeave(s)
	default:
		for _, e := range ir.Exprs(s) {
			h.visit(e, false)
		}
	}
	return true
}

// visit notes the shared places that an expression is sure to touch.
func (h *rehearsal) visit(e ir.Expr, writes bool) {
	if root := ir.Root(e); h.shared[root] {
		if place := h.place(e); place != nil {
			h.note(place, touch{h.now.round, h.now.line, writes, root})
		}
		return
	}
	operands := ir.Operands(e)
	if logical, ok := e.(*ir.Binary); ok && (logical.Op == token.LAND || logical.Op == token.LOR) {
		operands = operands[:1]
	}
	for _, operand := range operands {
		h.visit(operand, false)
	}
}

func (h *rehearsal) note(place term, now touch) {
	earlier := h.touches[place]
	for _, other := range earlier {
		switch {
		case other.round == now.round || h.race != nil && h.race[1].writes:
		case other.writes:
			h.race = []touch{other, now}
		case now.writes && h.race == nil:
			h.race = []touch{now, other}
		}
	}
	if !slices.ContainsFunc(earlier, func(t touch) bool { return t.round == now.round && t.writes == now.writes }) {
		h.touches[place] = append(earlier, now)
	}
}

func (h *rehearsal) place(e ir.Expr) term {
	switch e := e.(type) {
	case *ir.Select:
		return joined(e.Field, h.place(e.X))
	case *ir.Index:
		return joined("[]", h.place(e.X), h.value(e.At))
	case *ir.Element:
		return joined("[]", h.place(e.Memory), h.value(e.At))
	}
	return ir.FieldKey(e)
}

// joined is the term for something that is worked out from others.
func joined(how any, parts ...term) term {
	const longest = 200
	if text := fmt.Sprint(how, parts); !slices.Contains(parts, nil) && len(text) < longest {
		return text
	}
	return nil
}

func (h *rehearsal) value(e ir.Expr) term {
	switch e := e.(type) {
	case *ir.Const:
		if e.Of.Kind != ir.Float {
			return e.Value
		}
	case *ir.Size:
		return e.Extent.String()
	case *ir.Var:
		if known, ok := h.known[e]; ok || h.changed[e] {
			return known
		}
		return ir.FieldKey(e)
	case *ir.Convert:
		if e.Tame {
			return h.value(e.X)
		}
	case *ir.Path:
		var indexes []term
		for _, index := range e.Indexes {
			indexes = append(indexes, h.value(index))
		}
		return joined("path", indexes...)
	case *ir.Binary:
		return applied(e, h.value(e.X), h.value(e.Y))
	}
	return nil
}

func applied(e *ir.Binary, x, y term) term {
	a, aKnown := x.(constant.Value)
	b, bKnown := y.(constant.Value)
	switch op := e.Op; {
	case !aKnown || !bKnown:
		return joined(op, x, y)
	case op.Precedence() == token.EQL.Precedence():
		return constant.MakeBool(constant.Compare(a, op, b))
	case e.Type() == ir.Bool:
		return constant.BinaryOp(a, op, b)
	case op == token.SHL || op == token.SHR || (op == token.QUO || op == token.REM) && constant.Sign(b) == 0:
		return joined(op, x, y)
	case op == token.QUO:
		op = token.QUO_ASSIGN // which go/constant takes for the division of integers
		fallthrough
	default:
		if result := constant.BinaryOp(a, op, b); constant.Sign(result) >= 0 && constant.BitLen(result) < int(e.Type().Bits()) {
			return result // it has not wrapped
		}
		return nil
	}
}
