package ctext

import (
	"slices"
)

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
			if slices.Contains(notFunctions, d.Tokens[name].Text) && d.Tokens[name+1].Text == "(" {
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

// Reach gives the code that a function may run: its own, and that of the functions,
// classes and macros that it leads to by name. It also gives the names that this code uses.
func Reach(decls []Decl, macros map[string][]Token, function string) (code [][]Token, used map[string]bool) {
	byName := map[string][]Decl{}
	for _, d := range decls {
		for _, name := range d.names() {
			byName[name] = append(byName[name], d)
		}
	}
	if byName[function] == nil { // a macro defines it
		byName[function] = slices.DeleteFunc(slices.Clone(decls), func(d Decl) bool { return d.Name != "" || !Has(d.Tokens, function) })
	}
	used = map[string]bool{}
	for queue := []Token{{Text: function}}; len(queue) > 0; queue = queue[1:] {
		name := queue[0].Text
		if used[name] || !queue[0].IsName() {
			continue
		}
		if used[name] = true; macros[name] != nil {
			code, queue = append(code, macros[name]), append(queue, macros[name]...)
		}
		for _, d := range byName[name] {
			if Variables([]Decl{d}, macros, "__device__", "__managed__", "__constant__", "__shared__") == nil {
				code, queue = append(code, d.Tokens), append(queue, d.uses()...)
			} else if at := Index(d.Tokens, "="); at >= 0 { // not its fellow declarators
				code, queue = append(code, d.Tokens[at:]), append(queue, d.Tokens[at:]...)
			}
		}
	}
	return code, used
}
