package lower

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// callsAt lists the calls that have a part of their own in a level's state.
func (s *splitter) callsAt(level int) []*collective {
	if s.byLevel == nil {
		s.byLevel = map[int][]*collective{}
		for _, c := range s.calls {
			if c.same == nil {
				s.byLevel[c.level] = append(s.byLevel[c.level], c)
			}
		}
	}
	return s.byLevel[level]
}

// part is a call's own part of its level's state.
func (s *splitter) part(state ir.Expr, c *collective) ir.Expr {
	if calls := s.callsAt(c.level); len(calls) > 1 {
		return &ir.Select{X: state, Field: slices.Index(calls, cmp.Or(c.same, c))}
	}
	return state
}

// addLevel joins the folds of one level into one fold.
func (s *splitter) addLevel(level int) {
	calls := s.callsAt(level)
	lv := &ir.Level{State: calls[0].result.Var.Of, Commutative: true, Counts: len(calls) == 1 && calls[0].counts}
	lv.AddsFloats = len(calls) == 1 && calls[0].adds() && lv.State.Kind == ir.Float
	if len(calls) > 1 {
		lv.State = ir.StructOf("state")
		for i, c := range calls {
			lv.State.Fields = append(lv.State.Fields, ir.Field{Name: fmt.Sprint(c.name, i), Type: c.result.Var.Of})
		}
	}
	if bytes, _ := lv.State.Size().Constant(); bytes > maxStateBytes {
		s.refuse(calls[len(calls)-1].node, "the calls of one pass hold %d bytes together, and the limit is %d", bytes, maxStateBytes)
	}
	state, a, b := &ir.Var{Name: "state", Of: lv.State}, &ir.Var{Name: "a", Of: lv.State}, &ir.Var{Name: "b", Of: lv.State}
	var identities, combines []ir.Stmt
	for _, c := range calls {
		lv.Commutative = lv.Commutative && c.commutative
		identities = append(identities, &ir.Assign{To: s.part(state, c), Value: c.identity})
		combines = append(combines, s.capture(func() {
			combined := s.invoke(&instance{fn: c.combine}, []value{valueOf(s.part(a, c)), valueOf(s.part(b, c))})
			s.store(valueOf(s.part(a, c)), combined[0])
		})...)
	}
	needed := ir.Mentions(identities)
	setup := s.slice(beforeLevels, nil, needed, func(st *step) bool { return st.constant && intersects(st.writes, needed) })
	results := []*ir.Var{{Of: lv.State}}
	lv.Identity = &ir.Func{Name: fmt.Sprint("identity", level), Results: results, Body: slices.Concat(
		setup, []ir.Stmt{&ir.Declare{Var: state}}, identities, []ir.Stmt{&ir.Return{Values: []ir.Expr{state}}})}
	lv.Combine = &ir.Func{Name: fmt.Sprint("combine", level), Params: []*ir.Var{a, b}, Results: results,
		Body: append(combines, &ir.Return{Values: []ir.Expr{a}}), Faults: ir.MayFault(combines)}
	// A lone call needs no state taken apart, and a built-in one, which has no name, no function of its own.
	if len(calls) == 1 && calls[0].combine.Name == "" {
		lv.Combine.Params, lv.Combine.Body = calls[0].combine.Params, calls[0].combine.Body
	}
	if len(calls) == 1 {
		lv.Identity.Body = slices.Concat(setup, []ir.Stmt{&ir.Return{Values: []ir.Expr{calls[0].identity}}})
	}
	for _, c := range calls {
		c.combine.Name = cmp.Or(c.combine.Name, c.name)
	}
	s.program.Levels = append(s.program.Levels, lv)
}

type combinedKey struct {
	role  ir.Role
	level int
}

// combined is a call's result, as a part of the parameter that holds its level's state.
func (s *splitter) combined(c *collective) ir.Expr {
	role, name := ir.Combined, "combined"
	if c.name == "exscan" && !s.totals {
		role, name = ir.Before, "before"
	}
	key := combinedKey{role, c.level}
	if s.params[key] == nil {
		s.params[key] = &ir.Var{Name: name, Of: s.program.Levels[c.level].State, Role: role, Slot: c.level}
	}
	return s.part(s.params[key], c)
}
