package ir

import "cmp"

// A Racy is the part of some code that depends on the results of atomic calls, and so on the order of the items.
// Each entry gives one call to blame.
type Racy struct {
	// Stmts are those that use such a value, or that run or not according to one.
	Stmts map[Stmt]*Atomic
	// Vars are what those write, and the calls' own results.
	Vars map[*Var]*Atomic

	jumps   map[jump]*Atomic // the racy ones that have not landed yet
	repeats map[*Loop]*Atomic
}

// A jump leads past a statement, or to a loop's next iteration. A return has no label.
type jump struct {
	label *Label
	again bool
}

// NewRacy returns one that has followed nothing.
func NewRacy() *Racy {
	return &Racy{map[Stmt]*Atomic{}, map[*Var]*Atomic{}, map[jump]*Atomic{}, map[*Loop]*Atomic{}}
}

// Follow adds the statements, which run after those followed so far.
func (r *Racy) Follow(stmts ...Stmt) { r.follow(stmts, nil) }

// Blame is a call that some expression depends on at this point, or nil.
func (r *Racy) Blame(exprs ...Expr) (call *Atomic) {
	for _, e := range exprs {
		WalkExpr(e, func(e Expr) {
			if v, ok := e.(*Var); ok && call == nil {
				call = r.Vars[v]
			}
		})
	}
	return call
}

// leaving is a call that decides whether control has jumped past this point, or nil.
func (r *Racy) leaving() (call *Atomic) {
	for _, each := range r.jumps {
		if call == nil || each.Pos.String() < call.Pos.String() { // the same one each time
			call = each
		}
	}
	return call
}

func (r *Racy) follow(stmts []Stmt, control *Atomic) {
	for _, s := range stmts {
		if _, isLine := s.(*Line); isLine {
			continue
		}
		call := cmp.Or(control, r.leaving(), r.Blame(Exprs(s)...))
		switch s := s.(type) {
		case *If:
			r.follow(Inner(s), call)
		case *Block:
			if r.follow(s.Body, call); s.Label != nil {
				delete(r.jumps, jump{label: s.Label})
			}
		case *Loop:
			call = r.followLoop(s, call)
		default:
			r.followPlain(s, call)
		}
		if call != nil {
			r.Stmts[s] = call
		}
	}
}

func (r *Racy) followPlain(s Stmt, call *Atomic) {
	if call != nil {
		for v := range Writes([]Stmt{s}) {
			r.Vars[v] = cmp.Or(r.Vars[v], call)
		}
		switch s := s.(type) {
		case *Return:
			r.jumps[jump{}] = call
		case *Break:
			r.jumps[jump{label: s.Label}] = call
		case *Continue:
			r.jumps[jump{s.Label, true}] = call
		}
	}
	if s, ok := s.(*Atomic); ok && s.Result != nil {
		r.Vars[s.Result] = s
	}
}

// followLoop returns a call that decides how often the loop repeats, or nil.
func (r *Racy) followLoop(loop *Loop, call *Atomic) *Atomic {
	if loop.Init != nil {
		r.follow([]Stmt{loop.Init}, call)
		call = cmp.Or(call, r.Stmts[loop.Init])
	}
	for known := -1; known < len(r.Vars)+len(r.repeats); {
		known, call = len(r.Vars)+len(r.repeats), cmp.Or(call, r.repeats[loop])
		r.follow(loop.Body, call)
		if delete(r.jumps, jump{loop.Label, true}); loop.Post != nil {
			r.follow([]Stmt{loop.Post}, call)
		}
		if call = cmp.Or(call, r.leaving(), r.Blame(Exprs(loop)...)); call != nil {
			r.repeats[loop] = call
		}
	}
	delete(r.jumps, jump{label: loop.Label})
	return call
}
