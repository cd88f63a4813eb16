package ir

import "slices"

// IndexedStatically reports whether each place at which f reads some memory
// becomes a constant once loops are unrolled, so that the memory can be registers.
func IndexedStatically(f *Func, memory *Var) bool {
	assigned, steps := map[*Var]bool{}, map[Stmt]bool{}
	Walk(f.Body, func(s Stmt) {
		if loop, ok := s.(*Loop); ok && loop.Trips != nil && loop.Post != nil {
			steps[loop.Post] = true
		} else if assign, ok := s.(*Assign); ok && !steps[s] {
			assigned[Root(assign.To)] = true
		}
	})
	static := map[*Var]bool{}
	varies := func(e Expr) bool {
		v, ok := e.(*Var)
		return ok && !static[v] && v.Role != RowPitch && v.Role != PlanePitch
	}
	readsAtRunTime := func(e Expr) bool {
		element, ok := e.(*Element)
		return ok && element.Memory == memory && AnyExpr(element.At, varies)
	}
	return !Any(f.Body, func(s Stmt) bool {
		if declare, ok := s.(*Declare); ok && declare.Value != nil {
			static[declare.Var] = !assigned[declare.Var] && !AnyExpr(declare.Value, varies)
		}
		return slices.ContainsFunc(Exprs(s), func(e Expr) bool { return AnyExpr(e, readsAtRunTime) })
	})
}
