package ir

import "testing"

func TestWhatStatementsDo(t *testing.T) {
	x, y := &Var{Of: Int}, &Var{Of: Int}
	leave, set := &Return{}, &Assign{To: x, Value: y}
	type effects struct{ mentionsY, writesX, faults, terminates bool }
	for name, c := range map[string]struct {
		stmt Stmt
		want effects
	}{
		"assignment":      {set, effects{mentionsY: true, writesX: true}},
		"one branch ends": {&If{Cond: True, Then: []Stmt{leave}, Else: []Stmt{&Check{Bad: y}}}, effects{mentionsY: true, faults: true}},
		"both end":        {&If{Cond: True, Then: []Stmt{leave}, Else: []Stmt{leave}}, effects{terminates: true}},
		"endless loop":    {&Loop{Label: &Label{}, Post: set}, effects{mentionsY: true, writesX: true, terminates: true}},
		"broken block":    {&Block{Label: &Label{Broken: true}, Body: []Stmt{leave}}, effects{}},
		"call":            {&Invoke{Func: &Func{Faults: true}, Results: []*Var{x}}, effects{writesX: true, faults: true}},
	} {
		stmts := []Stmt{c.stmt}
		if got := (effects{Mentions(stmts)[y], Writes(stmts)[x], MayFault(stmts), Terminates(stmts)}); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}
