package cprint

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// maxUnrolled is how many statements a loop may unroll to. An array stays in
// registers only if every index into it is constant, but code that outgrows the
// instruction cache loses more than that gains.
const (
	maxUnrolled     = 2500
	maxForRegisters = 4000 // where the arrays would otherwise be in local memory
	maxNested       = 500  // of loops in a loop, which index only memory
	maxTrips        = 128
	maxPhases       = 4  // of a loop around loops over threads, which has barriers
	maxSteps        = 64 // of a thread's rounds
)

// unrollingPays is the condition under which to unroll a loop. It is nil if the
// trip count is unknown, or if no index would become constant.
func (p *Printer) unrollingPays(loop *ir.Loop) *formula.Formula {
	indexes := false
	ir.WalkAll(loop.Body, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Index:
			_, fixed := e.At.(*ir.Const)
			indexes = indexes || !fixed
		case *ir.Element:
			indexes = indexes || e.Memory.Role == ir.Argument || e.Memory.Role == ir.Grouped
		}
	})
	if loop.Trips == nil || !indexes {
		return nil
	}
	work, most := p.listWork(loop.Body), int64(maxUnrolled)
	if p.indexesRegisters(loop) {
		most = maxForRegisters
	} else if p.round == nil && loop.Rounds == nil && ir.Any(loop.Body, isPlainLoop) {
		most = maxNested
	}
	if loop.Rounds == nil && ir.Any(loop.Body, isOverThreads) {
		return ir.Formula("%s <= %d && (%[1]s) * (%[3]s) <= %d", loop.Trips, maxPhases, work, most)
	} else if loop.Rounds != nil { // a thread that is alone has all rounds
		return ir.Formula("%s <= %d + %d * ($TEAM > 1) && (%[1]s) * (%[4]s) <= %d", loop.Trips, maxPhases, maxSteps-maxPhases, work, most)
	}
	if each, fixed := work.Constant(); fixed {
		return ir.Formula("%s <= %d", loop.Trips, min(maxTrips, most/max(each, 1)))
	}
	return ir.Formula("%s <= %d && (%[1]s) * (%[3]s) <= %d", loop.Trips, maxTrips, work, most)
}

// hasRounds reports whether a program has the marks of a hash or of long arithmetic. Unrolled, its loops take
// a CPU's compiler ten times as long, and a CPU needs no constant indexes to keep an array near.
func hasRounds(program *ir.Program) (found bool) {
	for _, f := range append(program.Funcs(), program.Stages()...) {
		ir.WalkAll(f.Body, func(e ir.Expr) {
			_, isTable := e.(*ir.Table)
			call, isCall := e.(*ir.Builtin)
			found = found || isTable || isCall && slices.Contains([]string{"_mulHigh", "_addCarry", "_subBorrow"}, call.Name)
		})
	}
	return found
}

// indexesRegisters reports whether a loop uses an array that only unrolling can keep in registers.
func (p *Printer) indexesRegisters(loop *ir.Loop) (found bool) {
	ir.WalkAll(loop.Body, func(e ir.Expr) {
		element, inMemory := e.(*ir.Element)
		_, inArray := e.(*ir.Index)
		found = found || inArray || inMemory && p.Space(element.Memory) == Private
	})
	return found
}

// listWork counts the statements that a list would unroll to.
func (p *Printer) listWork(stmts []ir.Stmt) *formula.Formula {
	nested, plain := ir.Formula("0"), 0
	for _, s := range stmts {
		switch s := s.(type) {
		case *ir.Line:
		case *ir.Check:
			// Unrolling settles most checks against an open size, which is worth a try unless arrays are in scratch memory.
			if !ir.AnyExpr(s.Bad, isSize) || slices.ContainsFunc(p.fn.Params, func(v *ir.Var) bool { return v.Role == ir.Scratch }) {
				plain++
			}
		case *ir.Loop:
			switch {
			case s.Trips == nil:
				nested = ir.Formula("%s + %s", nested, p.listWork(s.Body))
			case isTriangular(s):
				nested = ir.Formula("%s + (%s) * (%s) / 2", nested, s.Trips, p.listWork(s.Body))
			default:
				nested = ir.Formula("%s + (%s) * (%s)", nested, s.Trips, p.listWork(s.Body))
			}
		case *ir.If, *ir.Block:
			nested = ir.Formula("%s + %s", nested, p.listWork(ir.Inner(s)))
		default:
			plain++
		}
		if len(nested.String()) > 1000 {
			return ir.Formula("%d", maxForRegisters+1)
		}
	}
	return ir.Formula("%s + %d", nested, plain)
}

// isTriangular reports whether a loop's start or end moves with a variable, so that on average it makes half of its most trips.
func isTriangular(loop *ir.Loop) bool {
	moves := func(e ir.Expr) bool {
		v, ok := e.(*ir.Var)
		return ok && v != loop.Init.Var
	}
	return loop.Init != nil && (ir.AnyExpr(loop.Init.Value, moves) || ir.AnyExpr(loop.Cond, moves))
}

func isOverThreads(s ir.Stmt) bool { return ir.RoundsOf(s) != nil }

func isPlainLoop(s ir.Stmt) bool {
	loop, ok := s.(*ir.Loop)
	return ok && loop.Rounds == nil
}

func isSize(e ir.Expr) bool {
	_, ok := e.(*ir.Size)
	return ok
}

// unrollIf returns what to put before a loop, to unroll it under a condition.
func unrollIf(pays *formula.Formula) string {
	if pays == nil {
		return ""
	}
	switch holds, known := pays.Constant(); {
	case known && holds != 0:
		return "KG_UNROLL "
	case len(pays.Names()) == 0:
		return ""
	}
	return fmt.Sprintf("#if %s\n#pragma unroll\n#endif\n", Formula(pays, SizeMacro))
}
