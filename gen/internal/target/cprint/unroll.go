package cprint

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// maxUnrolled is how many statements a loop may unroll to. An array stays in
// registers only if every index into it is constant, but code that outgrows the
// instruction cache loses more than that gains.
const (
	maxUnrolled = 2500
	maxTrips    = 128
)

// unrollingPays is the condition under which to unroll a loop. It is nil if the
// trip count is unknown, or if no index would become constant.
func unrollingPays(loop *ir.Loop) *formula.Formula {
	indexes := false
	ir.WalkAll(loop.Body, func(e ir.Expr) {
		switch e := e.(type) {
		case *ir.Index:
			_, fixed := e.At.(*ir.Const)
			indexes = indexes || !fixed
		case *ir.Element:
			indexes = indexes || e.Memory.Role == ir.Argument
		}
	})
	if loop.Trips == nil || !indexes {
		return nil
	}
	work := listWork(loop.Body)
	if each, fixed := work.Constant(); fixed {
		return ir.Formula("%s <= %d", loop.Trips, min(maxTrips, maxUnrolled/max(each, 1)))
	}
	return ir.Formula("%s <= %d && (%[1]s) * (%[3]s) <= %d", loop.Trips, maxTrips, work, maxUnrolled)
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
func listWork(stmts []ir.Stmt) *formula.Formula {
	nested, plain := ir.Formula("0"), 0
	for _, s := range stmts {
		switch s := s.(type) {
		case *ir.Line:
		case *ir.Check: // one against an open size is mostly settled once that is compiled in
			work := 1
			ir.WalkExpr(s.Bad, func(e ir.Expr) {
				if _, ok := e.(*ir.Size); ok {
					work = 0
				}
			})
			plain += work
		case *ir.Loop:
			if s.Trips == nil {
				nested = ir.Formula("%s + %s", nested, listWork(s.Body))
			} else {
				nested = ir.Formula("%s + (%s) * (%s)", nested, s.Trips, listWork(s.Body))
			}
		case *ir.If, *ir.Block:
			nested = ir.Formula("%s + %s", nested, listWork(ir.Inner(s)))
		default:
			plain++
		}
		if len(nested.String()) > 1000 {
			return ir.Formula("%d", maxUnrolled+1)
		}
	}
	return ir.Formula("%s + %d", nested, plain)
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
