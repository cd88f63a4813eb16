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
