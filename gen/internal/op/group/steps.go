package group

import (
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

func size(f *formula.Formula) ir.Expr { return ir.Extent{Formula: f}.Expr() }

// inSteps has thread i run rounds i, i + TEAM and so on.
func (s *spreader) inSteps(rounds *ir.Loop) *ir.Loop {
	count, step := rounds.Rounds.Count.Formula, &ir.Var{Name: "step", Of: ir.Int}
	if lead, guard := s.guardOf(rounds.Body); guard != nil {
		return s.inRuns(rounds, lead, guard)
	}
	loop := countedLoop(step, steps(count), rounds.Rounds)
	loop.Label = rounds.Label
	loop.Body = append(s.enter(rounds, step, teamSize, loop.Label), s.locate(rounds.Body, step)...)
	return loop
}

func countedLoop(counter *ir.Var, trips *formula.Formula, rounds *ir.Rounds) *ir.Loop {
	loop := ir.CountTo(counter, size(trips))
	loop.Trips, loop.Rounds = trips, rounds
	return loop
}

// enter declares the round of a step. The steps reach to a multiple of grain, and those past the last round go on with next.
func (s *spreader) enter(rounds *ir.Loop, step ir.Expr, grain *formula.Formula, next *ir.Label) []ir.Stmt {
	count, round := rounds.Rounds.Count, rounds.Init.Var
	// By way of a uint32, compilers know that it needs no 64-bit arithmetic.
	number := tame(s.lane, token.ADD, &ir.Convert{To: ir.Uint32, X: tame(step, token.MUL, size(teamSize)), Tame: true})
	beyond := tame(tame(size(count.Mod(grain)), token.NEQ, ir.Zero(ir.Int)), token.LAND, tame(round, token.GEQ, count.Expr()))
	return []ir.Stmt{
		&ir.Declare{Var: round, Value: &ir.Convert{To: ir.Int, X: number, Tame: true}},
		&ir.If{Cond: beyond, Then: []ir.Stmt{&ir.Continue{Label: next}}},
	}
}

// guardOf returns the condition under which a round has any work, if that work is mostly on shared memory, and the
// statements that lead to the condition need none.
func (s *spreader) guardOf(body []ir.Stmt) (lead []ir.Stmt, guard ir.Expr) {
	if len(body) == 0 {
		return nil, nil
	}
	lead = body[:len(body)-1]
	last, ok := body[len(lead)].(*ir.If)
	if !ok || len(last.Else) > 0 || accessesOf(last) != nil || slices.ContainsFunc(lead, func(s ir.Stmt) bool {
		_, declares := s.(*ir.Declare)
		_, isLine := s.(*ir.Line)
		return !declares && !isLine || accessesOf(s) != nil
	}) {
		return nil, nil
	}
	shared, owns := 0, false
	ir.Walk(last.Then, func(stmt ir.Stmt) {
		for _, a := range accessesOf(stmt) {
			if owns = owns || s.isOwned(a.Memory); a.Memory.Role == ir.Grouped {
				shared++
			}
		}
	})
	if owns || shared < tuning.guardedAccesses {
		return nil, nil
	}
	return lead, last.Cond
}

// inRuns skips each run of steps in which the guard never holds. Compilers turn a single short round into
// predicated instructions, and those take their turn at shared memory even if no lane needs them.
func (s *spreader) inRuns(rounds *ir.Loop, lead []ir.Stmt, guard ir.Expr) *ir.Loop {
	length := formula.Name("$RUN")
	grain := teamSize.Mul(length)
	run, step := &ir.Var{Name: "run", Of: ir.Int}, &ir.Var{Name: "step", Of: ir.Int}
	busy := &ir.Var{Name: "busy", Of: ir.Bool}
	eachStep := func(loop *ir.Loop, body ...ir.Stmt) ir.Stmt {
		at := tame(tame(run, token.MUL, size(length)), token.ADD, step)
		loop.Body = append(s.enter(rounds, at, grain, loop.Label), body...)
		return loop
	}
	probe := eachStep(countedLoop(step, length, nil), append(slices.Clone(lead), &ir.Assign{To: busy, Value: ir.Or.Join(busy, guard)})...)
	work := countedLoop(step, length, rounds.Rounds)
	work.Label = rounds.Label
	loop := countedLoop(run, rounds.Rounds.Count.Add(grain).Sub(1).Div(grain), rounds.Rounds)
	loop.Body = []ir.Stmt{
		&ir.Declare{Var: busy, Value: tame(size(length), token.EQL, ir.Integer(ir.Int, 1))},
		probe,
		&ir.If{Cond: busy, Then: []ir.Stmt{eachStep(work, s.locate(rounds.Body, nil)...)}},
	}
	return loop
}
