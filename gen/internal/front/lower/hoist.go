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
	var line ir.Stmt
	fixed := map[*ir.Var]bool{}
	isFixed := func(s *ir.Declare) bool {
		for v := range ir.Mentions([]ir.Stmt{s}) {
			if !fixed[v] && (v.Role != ir.Argument || l.Kernel.Args[v.Slot].Mode != spec.Scalar) {
				return false
			}
		}
		return s.Value != nil && l.steady[s.Var] && s.Var.Of.IsScalar()
	}
	end := 0
	for ; end < len(stmts); end++ {
		if _, isLine := stmts[end].(*ir.Line); isLine {
			line, rest = stmts[end], append(rest, stmts[end])
			continue
		}
		declare, isDeclare := stmts[end].(*ir.Declare)
		if !isDeclare {
			break
		}
		if isFixed(declare) && line != nil {
			fixed[declare.Var], hoisted = true, append(hoisted, line, &ir.Assign{To: declare.Var, Value: declare.Value})
		} else {
			rest = append(rest, declare)
		}
	}
	if ir.Cost(&ir.Func{Body: hoisted}) < leastHoisted {
		return nil, stmts
	}
	rest = append(rest, stmts[end:]...)
	// The stages share these variables, and the setup alone writes them, through copies.
	used := ir.Mentions(rest)
	var body []ir.Stmt
	for i, s := range hoisted {
		if assign, ok := s.(*ir.Assign); ok {
			v := assign.To.(*ir.Var)
			if s = (&ir.Declare{Var: v, Value: assign.Value}); used[v] {
				out := &ir.Var{Name: v.Name + "_out", Of: v.Of, Role: ir.Hoisted, Slot: i, Written: true}
				body = append(body, s)
				s = &ir.Assign{To: out, Value: v}
			}
		}
		body = append(body, s)
	}
	setup = l.stage("setup", body)
	for i, s := range hoisted {
		if assign, ok := s.(*ir.Assign); ok {
			v := assign.To.(*ir.Var)
			v.Role, v.Slot = ir.Hoisted, i
		}
	}
	return setup, rest
}
