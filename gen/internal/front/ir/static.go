package ir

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
	isStatic := func(e Expr) (all bool) {
		all = true
		WalkExpr(e, func(e Expr) {
			if v, ok := e.(*Var); ok {
				all = all && (static[v] || v.Role == RowPitch || v.Role == PlanePitch)
			}
		})
		return all
	}
	all := true
	Walk(f.Body, func(s Stmt) {
		if declare, ok := s.(*Declare); ok && declare.Value != nil {
			static[declare.Var] = !assigned[declare.Var] && isStatic(declare.Value)
		}
		for _, e := range Exprs(s) {
			WalkExpr(e, func(e Expr) {
				if element, ok := e.(*Element); ok && element.Memory == memory {
					all = all && isStatic(element.At)
				}
			})
		}
	})
	return all
}
