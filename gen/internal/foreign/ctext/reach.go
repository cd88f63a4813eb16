package ctext

import "slices"

// names lists what other code may call the declaration.
func (d Decl) names() (names []string) {
	if d.Name != "" {
		if n := len(d.Head); n > 1 && d.Head[n-1].Text == "::" { // a method comes with its class
			return []string{d.Name, d.Head[n-2].Text}
		}
		return []string{d.Name}
	}
	for i := range d.Tokens[:max(Index(d.Tokens, "{"), 0)] {
		if HasAt(d.Tokens, i, "struct", "class", "union") && !HasAt(d.Tokens, i+2, ",", ">") {
			name := i + 1
			if slices.Contains(notFunctions, d.Tokens[name].Text) && HasAt(d.Tokens, name+1, "(") {
				name = min(max(closing(d.Tokens, name+1)+1, name), len(d.Tokens)-1)
			}
			names = append(names, d.Tokens[name].Text)
		}
	}
	if len(d.Tokens) > 2 && d.Tokens[0].Text == "using" {
		return []string{d.Tokens[1].Text}
	}
	for _, v := range Declarators(d.Tokens[:len(d.Tokens)-1]) {
		names = append(names, v.Name.Text)
	}
	return names
}

// Reach gives the code that a function may run: its own, and that of the functions, classes and macros that it
// leads to by name. It also gives the variables outside functions that this code uses, in their order.
func (u *Unit) Reach(function string) (code [][]Token, variables []Variable) {
	x, macros, seen := u.index(), u.Macros(), map[Token]bool{}
	closure([]string{function}, func(name string) (next []string) {
		if body := macros.Bodies[name]; body != nil {
			code, next = append(code, body), mentioned(body)
		}
		decls := x.decls[name]
		if decls == nil && name == function {
			decls = slices.Concat(x.kernels[name], x.unnamed[name]) // it has a namespace, or a macro defines it
			if x.kernels[name] == nil {
				decls = append(decls, u.made().byKernel[name]...)
			}
		}
		for _, d := range decls {
			if !seen[d.Tokens[0]] {
				seen[d.Tokens[0]], code, next = true, append(code, d.Tokens), append(next, mentioned(d.uses())...)
			}
		}
		variables = append(append(variables, x.variables[name]...), x.unmarked[name]...)
		return next
	})
	slices.SortFunc(variables, func(a, b Variable) int { return compare(a.Name, b.Name) })
	return code, variables
}
