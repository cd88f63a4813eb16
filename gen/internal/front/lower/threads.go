package lower

import (
	"go/ast"
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/flow"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A round is the body of a loop over threads, while it is lowered.
type round struct {
	loop  *ir.Loop
	frame *frame
	own   map[*ir.Var]bool // the scratch memory and the variables that belong to one round
}

const leavesRounds = "%s cannot leave a loop over threads, whose rounds run side by side; continue ends one round"

func isOverThreads(s ir.Stmt) bool {
	return ir.RoundsOf(s) != nil && !ir.RoundsOf(s).Copies
}

func (l *lowerer) threadsStmt(s *ast.RangeStmt, call *ast.CallExpr, label string) {
	switch {
	case !l.Flow.Allows(flow.Threads):
		l.refuse(call, "threads needs %s", l.Ops.Allowing(flow.Threads))
	case l.host.isFunc:
		l.host.needsBody = true
		return
	case l.round != nil:
		l.refuse(call, "loops over threads do not nest; use one loop over the product, and split its counter with / and %%")
	case l.Info.Types[call.Args[0]].Value == nil:
		l.refuse(call.Args[0], "the count of threads must be a constant; give the most, and use an if in the loop")
	}
	var count ir.Extent
	switch n := l.scalar(call.Args[0]).(type) {
	case *ir.Size:
		count = n.Extent
	default:
		fixed, _ := ir.IntValue(n)
		count = ir.Fixed(fixed)
	}
	r := l.overThreads(count, func(loop *ir.Loop) { l.rangeBody(loop, s, label, value{}, l.assignedIn(s.Body)) })
	r.loop.Rounds.Line = l.Pos(s).Line
	l.findShared(r)
	l.refuseRaces(r)
}

// overThreads emits a loop, whose body a step must set.
func (l *lowerer) overThreads(count ir.Extent, step func(*ir.Loop)) *round {
	r := &round{loop: l.countTo(count.Expr(), "i"), frame: l.frame, own: map[*ir.Var]bool{}}
	r.loop.Rounds, l.round = &ir.Rounds{Count: count}, r
	step(r.loop)
	l.round = nil
	l.emit(r.loop)
	return r
}

// findShared sorts what rounds assign to outside themselves into reductions and the rest.
func (l *lowerer) findShared(r *round) {
	var assigned []*ir.Var
	updates, mentions := map[*ir.Var][]*ir.Assign{}, map[*ir.Var]int{}
	ir.Walk(r.loop.Body, func(s ir.Stmt) {
		switch s := s.(type) {
		case *ir.Assign:
			if v := ir.Root(s.To); !r.own[v] && !l.isEffectTarget(v) {
				if updates[v] = append(updates[v], s); len(updates[v]) == 1 {
					assigned = append(assigned, v)
				}
			}
		case *ir.Declare, *ir.Invoke, *ir.Atomic:
			for v := range ir.Writes([]ir.Stmt{s}) {
				r.own[v] = true
			}
		}
	})
	ir.WalkAll(r.loop.Body, func(e ir.Expr) {
		if v, ok := e.(*ir.Var); ok {
			mentions[v]++
		}
	})
	rounds := r.loop.Rounds
	for _, v := range assigned {
		if reductions := reductionsIn(updates[v]); reductions != nil && mentions[v] == 2*len(updates[v]) {
			rounds.Reductions = append(rounds.Reductions, reductions...)
		} else {
			rounds.Shared = append(rounds.Shared, v)
		}
	}
}

// reductionsIn returns nil unless each assignment merges a value into a scalar, and all do so to each scalar in one way.
func reductionsIn(updates []*ir.Assign) (reductions []ir.Reduction) {
	merges := map[string]ir.Merge{}
	for _, update := range updates {
		key := ir.FieldKey(update.To)
		i := slices.IndexFunc(ir.Merges, func(m ir.Merge) bool { return key != "" && mergesInto(key, m, update.Value) })
		earlier, again := merges[key]
		if i < 0 || !update.To.Type().IsScalar() || again && earlier != ir.Merges[i] {
			return nil
		} else if !again {
			merges[key], reductions = ir.Merges[i], append(reductions, ir.Reduction{Place: update.To, Merge: ir.Merges[i]})
		}
	}
	return reductions
}

var mergeOperators = map[token.Token]ir.Merge{
	token.ADD: ir.Add, token.SUB: ir.Add, token.OR: ir.Or, token.LOR: ir.Or, token.AND: ir.And, token.LAND: ir.And, token.XOR: ir.Xor,
}

// mergesInto reports whether e merges the scalar that has a key with other values.
func mergesInto(key string, merge ir.Merge, e ir.Expr) bool {
	var operands []ir.Expr
	switch e := e.(type) {
	case *ir.Builtin:
		if e.Name == merge.String() {
			operands = e.Args
		}
	case *ir.Binary:
		if own, ok := mergeOperators[e.Op]; ok && own == merge && e.Op == token.SUB {
			operands = []ir.Expr{e.X}
		} else if ok && own == merge {
			operands = []ir.Expr{e.X, e.Y}
		}
	}
	return slices.ContainsFunc(operands, func(operand ir.Expr) bool { return ir.FieldKey(operand) == key || mergesInto(key, merge, operand) })
}
