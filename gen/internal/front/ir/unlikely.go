package ir

import (
	"go/token"
	"maps"
	"slices"
)

// IsUnlikely reports whether s is an if statement whose condition is a call of unlikely.
func IsUnlikely(s Stmt) bool {
	if branch, ok := s.(*If); ok {
		hint, ok := branch.Cond.(*Builtin)
		return ok && hint.Name == "unlikely"
	}
	return false
}

// usual lists the statements inside s, but for a branch that the body calls unlikely.
func usual(s Stmt) []Stmt {
	if IsUnlikely(s) {
		return s.(*If).Else
	}
	return Inner(s)
}

// WalkUsual is Walk without the unlikely branches.
func WalkUsual(stmts []Stmt, visit func(Stmt)) {
	for _, s := range stmts {
		visit(s)
		WalkUsual(usual(s), visit)
	}
}

// Cold finds the long functions that only unlikely branches call. Copies of them would crowd the usual path.
func (p *Program) Cold() map[*Func]bool {
	cold, warm := map[*Func]bool{}, map[*Func]bool{}
	var visit func(stmts []Stmt, isCold bool)
	visit = func(stmts []Stmt, isCold bool) {
		for _, s := range stmts {
			for _, callee := range callsIn(s) {
				if isCold {
					cold[callee] = true
				} else if !warm[callee] {
					warm[callee] = true
					visit(callee.Body, false)
				}
			}
			visit(usual(s), isCold)
			if IsUnlikely(s) {
				visit(s.(*If).Then, true)
			}
		}
	}
	for _, stage := range p.Stages() {
		visit(stage.Body, false)
	}
	known := costs{}
	maps.DeleteFunc(cold, func(f *Func, _ bool) bool { return warm[f] || known.of(f) < 2*libraryCall })
	return cold
}

// WithHasty returns the program with its Hasty stage. It has none if the work has no unlikely branch
// at its top, or could fault or hang once one is left out.
func (p *Program) WithHasty() *Program {
	isUnbounded := func(s Stmt) bool {
		loop, ok := s.(*Loop)
		return ok && loop.Trips == nil
	}
	mayHang := func(f *Func) bool { return Any(f.Body, isUnbounded) && !p.Cold()[f] }
	work := p.Work()
	if work.Faults || !slices.ContainsFunc(work.Body, IsUnlikely) || slices.ContainsFunc(append(p.Funcs(), work), mayHang) {
		return p
	}
	again := &Var{Name: "again", Of: Bool, Role: Again, Written: true}
	hasty := &Func{Name: "hasty", Params: append(slices.Clone(work.Params), again)}
	for _, s := range work.Body {
		if !IsUnlikely(s) {
			hasty.Body = append(hasty.Body, s)
			continue
		}
		branch := s.(*If)
		noted := &Assign{To: again, Value: &Binary{Op: token.LOR, X: branch.Cond.(*Builtin).Args[0], Y: again}}
		hasty.Body = slices.Concat(hasty.Body, []Stmt{noted}, branch.Else)
	}
	with := *p
	with.Hasty = hasty
	return &with
}
