package lower

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// part is a call's own part of its level's state.
func (s *splitter) part(state ir.Expr, c *collective) ir.Expr {
	if calls := s.callsAt[c.level]; len(calls) > 1 {
		return &ir.Select{X: state, Field: slices.Index(calls, cmp.Or(c.same, c))}
	}
	return state
}

// addLevel joins the folds of one level into one fold.
func (s *splitter) addLevel(level int) {
	calls := s.callsAt[level]
	lv := &ir.Level{State: calls[0].result.Var.Of, Counts: len(calls) == 1 && calls[0].counts}
	lv.Commutative = !slices.ContainsFunc(calls, func(c *collective) bool { return !c.commutative })
	lv.Ranks = len(calls) == 1 && strings.HasPrefix(calls[0].name, "arg")
	lv.AddsFloats = len(calls) == 1 && calls[0].adds() && lv.State.Kind == ir.Float
	if len(calls) > 1 {
		lv.State = ir.StructOf("state")
		for i, c := range calls {
			lv.State.Fields = append(lv.State.Fields, ir.Field{Name: fmt.Sprint(c.name, i), Type: c.result.Var.Of})
		}
	}
	if bytes, _ := lv.State.Size().Constant(); bytes > maxStateBytes && !s.WideSums { // the scaled copies do not count
		s.refuse(calls[len(calls)-1].node, "the calls of one pass hold %d bytes together, and the limit is %d", bytes, maxStateBytes)
	}
	lv.Identity, lv.Combine = s.identity(level, lv.State), s.combine(level, lv.State)
	s.program.Levels = append(s.program.Levels, lv)
}

func (s *splitter) identity(level int, t *ir.Type) *ir.Func {
	calls := s.callsAt[level]
	result, body := calls[0].identity, []ir.Stmt(nil)
	if len(calls) > 1 {
		state := &ir.Var{Name: "state", Of: t}
		result, body = state, []ir.Stmt{&ir.Declare{Var: state}}
		for _, c := range calls {
			if !c.adds() { // or it is zero already
				body = append(body, &ir.Assign{To: s.part(state, c), Value: c.identity})
			}
		}
	}
	f := returning(fmt.Sprint("identity", level), body, result)
	needed := ir.Mentions(f.Body)
	f.Body = append(s.slice(beforeLevels, nil, needed, func(st *step) bool { return st.constant && intersects(st.writes, needed) }), f.Body...)
	return f
}

func (s *splitter) combine(level int, t *ir.Type) *ir.Func {
	calls := s.callsAt[level]
	a, b := &ir.Var{Name: "a", Of: t}, &ir.Var{Name: "b", Of: t}
	joined := func(c *collective, earlier ir.Expr) ir.Expr {
		if c.join != nil {
			return c.join(earlier, s.part(b, c))
		}
		return s.invoke(&instance{fn: c.combine}, []value{valueOf(earlier), valueOf(s.part(b, c))}, c.node)[0].expr
	}
	var result ir.Expr = a
	body := s.capture(func() {
		if len(calls) == 1 {
			result = joined(calls[0], a)
			return
		}
		for _, c := range calls {
			part := s.part(a, c)
			s.emit(&ir.Assign{To: part, Value: joined(c, part)})
		}
	})
	return returning(fmt.Sprint("combine", level), body, result, a, b)
}

// returning makes a function that runs some statements and gives one result.
func returning(name string, body []ir.Stmt, result ir.Expr, params ...*ir.Var) *ir.Func {
	body = append(body, &ir.Return{Values: []ir.Expr{result}})
	return &ir.Func{Name: name, Params: params, Results: []*ir.Var{{Of: result.Type()}}, Body: body, Faults: ir.MayFault(body)}
}

type combinedKey struct {
	role  ir.Role
	level int
}

// combined is a call's result, as a part of the parameter that holds its level's state.
func (s *splitter) combined(c *collective) ir.Expr {
	role, name := ir.Combined, "combined"
	switch {
	case c.name == "exscan" && !s.totals:
		role, name = ir.Before, "before"
	case c.isScan() && !s.totals && s.Flow.SeesTotals:
		role, name = ir.Through, "through"
	case c.name == "dotScaled" || c.name == partScaled:
		role, name = ir.Scaled, "scaled"
		if s.ordering != nil {
			s.refuse(c.node, "order keeps only the sums of the elements that it moves, so a body that calls it cannot call dotScaled")
		}
	}
	key := combinedKey{role, c.level}
	if s.params[key] == nil {
		s.params[key] = &ir.Var{Name: name, Of: s.program.Levels[c.level].State, Role: role, Slot: c.level}
	}
	return s.part(s.params[key], c)
}
