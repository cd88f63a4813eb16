package twin

import (
	"strings"
	"testing"
)

func TestTidy(t *testing.T) {
	for _, c := range []struct{ name, body, want string }{
		{"unused chain", "a := p; b := a + 1; for range p { b = a }; use(p)", "use(p)"},
		{"unused in a loop", "a, b := 0, 1; for { a = b; b = 2; use(p) }", "for { use(p) }"},
		{"unused result", "a, b := two(); use(b)", "_, b := two() use(b)"},
		{"results unused at last", "a, b := two(); if b { a = 1 }; use(p)", "use(p)"},
		{"unused index", "for i, v := range q { use(v) }; for j := range q { use(p) }", "for _, v := range q { use(v) } for range q { use(p) }"},
		{"hidden name", "a := 1; for range q { a := 2; use(a) }", "for range q { a := 2 use(a) }"},
		{"field of the same name", "a := 1; use(q.a, S{a: p})", "use(q.a, S{a: p})"},
		{"first value", "var a int; use(p); a = p + 1; use(a, a)", "use(p) a := p + 1 use(a, a)"},
		{"untyped first value", "var a int8; a = 1; use(a)", "var a int8 a = 1 use(a)"},
		{"first value reads the zero", "var a int; a = a + p; use(a)", "var a int a = a + p use(a)"},
		{"elements", "var a [3]int; a[0] = p; a[1] = 2; a[2] = a[0]; use(a)", "a := [3]int{p, 2} a[2] = a[0] use(a)"},
		{"elements never read", "var a [1]int; a[0] = p; use(p)", "use(p)"},
		{"elements out of order", "var a [2]int; a[1] = p; use(a)", "var a [2]int a[1] = p use(a)"},
		{"field set twice", "var s S; s.a = p; s.a = 2; use(s)", "s := S{a: p} s.a = 2 use(s)"},
		{"passed on", "a := q[0]; b := a; q[1] = b; c := q[2]; return c", "q[1] = q[0] return q[2]"},
		{"put back", "a := q[0]; q[0] = a", "a := q[0] q[0] = a"},
		{"swap", "old := q[0]; q[0] = q[1]; q[1] = old", "old := q[0] q[0] = q[1] q[1] = old"},
		{"constant stays a variable", "a := int(300); q[0] = int8(a)", "a := int(300) q[0] = int8(a)"},
		{"closure reads later", "a := q[0]; q.f = func() { use(a) }", "a := q[0] q.f = func() { use(a) }"},
		{"endings", "aTmp, pTmp, aArg, ifArg := four(); use(aTmp, pTmp, aArg, ifArg, q.aTmp)", "a, pTmp, aArg, ifArg := four() use(a, pTmp, aArg, ifArg, q.aTmp)"},
	} {
		shared := NewShared("kg")
		got := strings.Join(strings.Fields(shared.Tidy("func f(p int, q T) {"+c.body+"}")), " ")
		if want := "func f(p int, q T) { " + c.want + " }"; got != want || shared.Err != nil {
			t.Errorf("%s: got %s and %v, want %s", c.name, got, shared.Err, want)
		}
	}
}
