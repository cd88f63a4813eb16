package ir

// Rewrite returns a changed copy of statements, since stages share them. Replace gets each one, and then those inside
// it if it keeps it. Post gets each loop's last clause. Either drops it by returning nil.
func Rewrite(stmts []Stmt, replace func(Stmt) Stmt, post func(*Assign) *Assign) (rewritten []Stmt) {
	for _, stmt := range stmts {
		if other := replace(stmt); other != stmt {
			if other != nil {
				rewritten = append(rewritten, other)
			}
			continue
		}
		switch s := stmt.(type) {
		case *If:
			stmt = &If{Cond: s.Cond, Then: Rewrite(s.Then, replace, post), Else: Rewrite(s.Else, replace, post)}
		case *Block:
			stmt = &Block{Label: s.Label, Body: Rewrite(s.Body, replace, post)}
		case *Loop:
			loop := *s
			if loop.Body = Rewrite(s.Body, replace, post); s.Post != nil {
				loop.Post = post(s.Post)
			}
			stmt = &loop
		}
		rewritten = append(rewritten, stmt)
	}
	return rewritten
}

// Substitute returns a copy of statements with other expressions. Replace gets each, after it has had those inside it.
func Substitute(stmts []Stmt, replace func(Expr) Expr) []Stmt {
	return mapped(stmts, substitution(replace).stmt)
}

type substitution func(Expr) Expr

func mapped[E any](list []E, change func(E) E) (changed []E) {
	for _, each := range list {
		changed = append(changed, change(each))
	}
	return changed
}

func (replace substitution) stmt(stmt Stmt) Stmt {
	switch s := stmt.(type) {
	case *Declare:
		return &Declare{Var: s.Var, Value: replace.expr(s.Value)}
	case *Assign:
		to, value := replace.expr(s.To), replace.expr(s.Value)
		if update, ok := s.Value.(*Binary); ok && update.X == s.To { // which printers spell as x += y
			value.(*Binary).X = to
		}
		return &Assign{To: to, Value: value}
	case *Accumulate:
		return &Accumulate{To: replace.expr(s.To).(*Element), Value: replace.expr(s.Value)}
	case *Atomic:
		return &Atomic{Op: s.Op, On: replace.expr(s.On).(*Element), Args: mapped(s.Args, replace.expr), Result: s.Result, Pos: s.Pos}
	case *If:
		return &If{Cond: replace.expr(s.Cond), Then: mapped(s.Then, replace.stmt), Else: mapped(s.Else, replace.stmt)}
	case *Block:
		return &Block{Label: s.Label, Body: mapped(s.Body, replace.stmt)}
	case *Loop:
		loop := *s
		if loop.Cond, loop.Body = replace.expr(s.Cond), mapped(s.Body, replace.stmt); s.Init != nil {
			loop.Init = replace.stmt(s.Init).(*Declare)
		}
		if s.Post != nil {
			loop.Post = replace.stmt(s.Post).(*Assign)
		}
		return &loop
	case *Return:
		return &Return{Values: mapped(s.Values, replace.expr)}
	case *Check:
		check := *s
		check.Bad, check.Operand = replace.expr(s.Bad), replace.expr(s.Operand)
		return &check
	case *Invoke:
		return &Invoke{Func: s.Func, Args: mapped(s.Args, replace.expr), Results: s.Results}
	}
	return stmt
}

func (replace substitution) expr(e Expr) Expr {
	switch e := e.(type) {
	case nil:
		return nil
	case *Unary:
		return replace(&Unary{Op: e.Op, X: replace.expr(e.X)})
	case *Binary:
		return replace(&Binary{Op: e.Op, X: replace.expr(e.X), Y: replace.expr(e.Y), Tame: e.Tame, Rounded: e.Rounded})
	case *Convert:
		return replace(&Convert{To: e.To, X: replace.expr(e.X), Tame: e.Tame})
	case *Index:
		return replace(&Index{X: replace.expr(e.X), At: replace.expr(e.At)})
	case *Select:
		return replace(&Select{X: replace.expr(e.X), Field: e.Field})
	case *Element:
		return replace(&Element{Memory: replace.expr(e.Memory).(*Var), At: replace.expr(e.At)})
	case *Builtin:
		return replace(&Builtin{Name: e.Name, Args: mapped(e.Args, replace.expr), Result: e.Result})
	case *Call:
		return replace(&Call{Func: e.Func, Args: mapped(e.Args, replace.expr)})
	case *Path:
		return replace(&Path{Indexes: mapped(e.Indexes, replace.expr)})
	}
	return replace(e)
}
