package lower

import (
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// leastHoisted is the cost from which a setup pays. Compilers move less than that out of loops themselves.
const leastHoisted = 16

// hoist takes the declarations that lead a body, and need only its scalar arguments, into a stage that runs once.
func (l *lowerer) hoist(stmts []ir.Stmt) (setup *ir.Func, rest []ir.Stmt) {
	var hoisted []ir.Stmt
	var line *ir.Line
	fixed := map[*ir.Var]bool{}
	varies := func(e ir.Expr) bool {
		v, ok := e.(*ir.Var)
		return ok && !fixed[v] && (v.Role != ir.Argument || l.Kernel.Args[v.Slot].Mode != spec.Scalar)
	}
	for i, s := range stmts {
		if marker, isLine := s.(*ir.Line); isLine {
			line, rest = marker, append(rest, s)
			continue
		}
		declare, isDeclare := s.(*ir.Declare)
		if !isDeclare {
			rest = append(rest, stmts[i:]...)
			break
		}
		if line != nil && l.steady[declare.Var] && declare.Value != nil && !ir.AnyExpr(declare.Value, varies) {
			fixed[declare.Var], hoisted = true, append(hoisted, line, s)
		} else {
			rest = append(rest, s)
		}
	}
	if ir.Cost(&ir.Func{Body: hoisted}) < leastHoisted {
		return nil, stmts
	}
	// The stages share these variables, and the setup alone writes them, through copies.
	used := ir.Mentions(rest)
	var body []ir.Stmt
	for i, s := range hoisted {
		body = append(body, s)
		if declare, ok := s.(*ir.Declare); ok && used[declare.Var] {
			v := declare.Var
			body = append(body, &ir.Assign{To: &ir.Var{Name: v.Name + "_out", Of: v.Of, Role: ir.Hoisted, Slot: i, Written: true}, Value: v})
		}
	}
	setup = ir.NewStage("setup", body)
	for i, s := range hoisted {
		if declare, ok := s.(*ir.Declare); ok {
			declare.Var.Role, declare.Var.Slot = ir.Hoisted, i
		}
	}
	return setup, rest
}
