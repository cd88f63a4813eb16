package ir

import (
	"cmp"
	"maps"
	"slices"
)

// Walk calls visit for each statement, and then for those inside it.
func Walk(stmts []Stmt, visit func(Stmt)) {
	for _, s := range stmts {
		visit(s)
		Walk(Inner(s), visit)
	}
}

// Any reports whether one of the statements, at any depth, passes a test.
func Any(stmts []Stmt, test func(Stmt) bool) bool {
	return slices.ContainsFunc(stmts, func(s Stmt) bool { return test(s) || Any(Inner(s), test) })
}

// Inner lists the statements directly inside s.
func Inner(s Stmt) []Stmt {
	switch s := s.(type) {
	case *If:
		return slices.Concat(s.Then, s.Else)
	case *Block:
		return s.Body
	case *Loop:
		var inner []Stmt
		if s.Init != nil {
			inner = append(inner, s.Init)
		}
		if s.Post != nil {
			inner = append(inner, s.Post)
		}
		return append(inner, s.Body...)
	}
	return nil
}

// Exprs lists the expressions of s itself, with the place that it writes first.
func Exprs(s Stmt) []Expr {
	var exprs []Expr
	switch s := s.(type) {
	case *Declare:
		exprs = []Expr{s.Value}
	case *Assign:
		exprs = []Expr{s.To, s.Value}
	case *Accumulate:
		exprs = []Expr{s.To, s.Value}
	case *Atomic:
		exprs = append([]Expr{s.On}, s.Args...)
	case *If:
		exprs = []Expr{s.Cond}
	case *Loop:
		exprs = []Expr{s.Cond}
	case *Return:
		return s.Values
	case *Check:
		exprs = []Expr{s.Bad}
	case *Invoke:
		return s.Args
	case *Sort:
		exprs = []Expr{s.Var}
	case *Allot:
		exprs = []Expr{s.Memory}
	case *Across:
		exprs = []Expr{s.Value, s.Slots}
	}
	return slices.DeleteFunc(exprs, func(e Expr) bool { return e == nil })
}

// WalkExpr calls visit for e and for each expression inside it.
func WalkExpr(e Expr, visit func(Expr)) {
	visit(e)
	for _, operand := range Operands(e) {
		WalkExpr(operand, visit)
	}
}

// Operands lists the expressions directly inside e.
func Operands(e Expr) []Expr {
	switch e := e.(type) {
	case *Unary:
		return []Expr{e.X}
	case *Binary:
		return []Expr{e.X, e.Y}
	case *Convert:
		return []Expr{e.X}
	case *Index:
		return []Expr{e.X, e.At}
	case *Select:
		return []Expr{e.X}
	case *Element:
		return []Expr{e.Memory, e.At}
	case *Builtin:
		return e.Args
	case *Call:
		return e.Args
	case *Path:
		return e.Indexes
	}
	return nil
}

// AnyExpr reports whether e, or an expression inside it, passes a test.
func AnyExpr(e Expr, test func(Expr) bool) (found bool) {
	WalkExpr(e, func(e Expr) { found = found || test(e) })
	return found
}

// WalkAll calls visit for every expression in the statements, at any depth.
func WalkAll(stmts []Stmt, visit func(Expr)) {
	Walk(stmts, func(s Stmt) {
		for _, e := range Exprs(s) {
			WalkExpr(e, visit)
		}
	})
}

// Mentions returns the variables that the statements read or assign.
func Mentions(stmts []Stmt) map[*Var]bool {
	mentioned := map[*Var]bool{}
	WalkAll(stmts, func(e Expr) {
		if v, ok := e.(*Var); ok {
			mentioned[v] = true
		}
	})
	return mentioned
}

// Writes returns the variables that the statements declare or change.
func Writes(stmts []Stmt) map[*Var]bool {
	written := map[*Var]bool{}
	Walk(stmts, func(s Stmt) {
		switch s := s.(type) {
		case *Declare:
			written[s.Var] = true
		case *Assign, *Accumulate, *Sort, *Allot, *Across:
			written[Root(Exprs(s)[0])] = true
		case *Atomic:
			if s.Changes() {
				written[s.On.Memory] = true
			}
			if s.Result != nil {
				written[s.Result] = true
			}
		case *Invoke:
			for _, result := range s.Results {
				written[result] = true
			}
		}
	})
	return written
}

// MayFault reports whether any of the statements can end in a fault.
func MayFault(stmts []Stmt) bool {
	return Any(stmts, func(s Stmt) bool {
		_, isCheck := s.(*Check)
		invoke, isInvoke := s.(*Invoke)
		return isCheck || isInvoke && invoke.Func.Faults
	})
}

// callsIn lists the functions that s itself calls, without the statements inside it.
func callsIn(s Stmt) (callees []*Func) {
	if invoke, ok := s.(*Invoke); ok {
		callees = append(callees, invoke.Func)
	}
	for _, e := range Exprs(s) {
		WalkExpr(e, func(e Expr) {
			if call, ok := e.(*Call); ok {
				callees = append(callees, call.Func)
			}
		})
	}
	return callees
}

// reachable lists the functions that the roots call, each once and after those it calls.
func reachable(roots ...*Func) []*Func {
	var order []*Func
	seen := map[*Func]bool{}
	var visit func(Stmt)
	visit = func(s Stmt) {
		for _, callee := range callsIn(s) {
			if !seen[callee] {
				seen[callee] = true
				Walk(callee.Body, visit)
				order = append(order, callee)
			}
		}
	}
	for _, root := range roots {
		Walk(root.Body, visit)
	}
	return order
}

// Terminates reports whether control never runs off the end of the statements.
func Terminates(stmts []Stmt) bool {
	if len(stmts) == 0 {
		return false
	}
	switch s := stmts[len(stmts)-1].(type) {
	case *Return, *Break, *Continue:
		return true
	case *If:
		return Terminates(s.Then) && Terminates(s.Else)
	case *Block:
		return (s.Label == nil || !s.Label.Broken) && Terminates(s.Body)
	case *Loop:
		return s.Cond == nil && !s.Label.Broken
	}
	return false
}

// MayLeave reports whether a statement has a return, or a jump to a label outside itself.
func MayLeave(stmt Stmt) bool {
	inside := map[*Label]bool{}
	return Any([]Stmt{stmt}, func(s Stmt) bool {
		switch s := s.(type) {
		case *Block:
			inside[s.Label] = true
		case *Loop:
			inside[s.Label] = true
		case *Break:
			return !inside[s.Label]
		case *Continue:
			return !inside[s.Label]
		case *Return:
			return true
		}
		return false
	})
}

// NewStage makes a function whose parameters are what the statements need from outside.
func NewStage(name string, body []Stmt) *Func {
	params := slices.DeleteFunc(slices.Collect(maps.Keys(Mentions(body))), func(v *Var) bool { return v.Role == Local })
	slices.SortFunc(params, func(a, b *Var) int { return cmp.Or(cmp.Compare(a.Role, b.Role), cmp.Compare(a.Slot, b.Slot)) })
	return &Func{Name: name, Params: params, Body: body, Faults: MayFault(body)}
}
