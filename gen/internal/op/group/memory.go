package group

import (
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// An access is one mention of an element of memory.
type access struct {
	*ir.Element
	writes bool
}

func (a access) indexes() []ir.Expr {
	if path, ok := a.At.(*ir.Path); ok {
		return path.Indexes
	}
	return nil
}

// accessesOf lists those of a statement itself, without the statements inside it.
func accessesOf(s ir.Stmt) (all []access) {
	var target ir.Expr
	switch s := s.(type) {
	case *ir.Assign:
		target = s.To
	case *ir.Accumulate:
		target = s.To
	case *ir.Atomic:
		if s.Changes() {
			target = s.On
		}
	}
	for _, e := range ir.Exprs(s) {
		ir.WalkExpr(e, func(e ir.Expr) {
			if element, ok := e.(*ir.Element); ok {
				all = append(all, access{element, len(all) == 0 && element.Memory == ir.Root(target)})
			}
		})
	}
	return all
}

// A slope says how an index changes from one round to the next.
type slope uint8

const (
	level   slope = iota // not at all
	counter              // it is the round's number
	unit                 // by one
	steep                // in any other way
)

// slopes are those of the variables of one loop over threads.
type slopes map[*ir.Var]slope

func slopesIn(loop *ir.Loop) slopes {
	known, reassigned, steps := slopes{loop.Init.Var: counter}, map[*ir.Var]bool{}, map[ir.Stmt]bool{}
	ir.Walk(loop.Body, func(s ir.Stmt) {
		if inner, ok := s.(*ir.Loop); ok && inner.Post != nil {
			steps[inner.Post] = true
		} else if assign, ok := s.(*ir.Assign); ok {
			reassigned[ir.Root(assign.To)] = reassigned[ir.Root(assign.To)] || !steps[s]
		}
	})
	for v := range ir.Writes(loop.Body) {
		known[v] = steep
	}
	ir.Walk(loop.Body, func(s ir.Stmt) {
		if declare, ok := s.(*ir.Declare); ok && declare.Value != nil && !reassigned[declare.Var] {
			known[declare.Var] = known.of(declare.Value)
			if _, stepped := reassigned[declare.Var]; stepped && known[declare.Var] == counter {
				known[declare.Var] = unit
			}
		}
	})
	return known
}

func (known slopes) of(e ir.Expr) slope {
	if v, ok := e.(*ir.Var); ok {
		return known[v]
	}
	moving := slices.DeleteFunc(known.ofEach(ir.Operands(e)), func(s slope) bool { return s == level })
	if len(moving) == 0 {
		return level
	}
	sum, isBinary := e.(*ir.Binary)
	_, isConversion := e.(*ir.Convert)
	if len(moving) == 1 && moving[0] != steep && (isConversion || isBinary && (sum.Op == token.ADD || sum.Op == token.SUB)) {
		return unit
	}
	return steep
}

func (known slopes) ofEach(list []ir.Expr) (each []slope) {
	for _, e := range list {
		each = append(each, known.of(e))
	}
	return each
}

// A use is what decides where an array goes.
type use struct {
	shared    bool // whether a thread may touch an entry that is not its round's
	scattered bool // whether neighbouring rounds may touch elements that are not neighbours
	repeated  bool // whether it is touched within a loop of the whole group
}

// usesIn finds those of all memory.
func usesIn(body []ir.Stmt) map[*ir.Var]use {
	uses := map[*ir.Var]use{}
	var visit func(stmts []ir.Stmt, rounds *ir.Rounds, known slopes, repeated bool)
	visit = func(stmts []ir.Stmt, rounds *ir.Rounds, known slopes, repeated bool) {
		for _, s := range stmts {
			for _, a := range accessesOf(s) {
				each, u := known.ofEach(a.indexes()), uses[a.Memory]
				u.shared, u.repeated = u.shared || len(each) == 0 || each[0] != counter, u.repeated || repeated
				if last := len(each) - 1; last >= 0 && rounds != nil && !rounds.Copies {
					u.scattered = u.scattered || each[last] == steep || slices.Max(append(each[:last:last], level)) != level
				}
				uses[a.Memory] = u
			}
			if loop, ok := s.(*ir.Loop); ok && loop.Rounds != nil {
				visit(loop.Body, loop.Rounds, slopesIn(loop), repeated)
			} else {
				visit(ir.Inner(s), rounds, known, repeated || ok && rounds == nil)
			}
		}
	}
	visit(body, nil, nil, false)
	return uses
}
