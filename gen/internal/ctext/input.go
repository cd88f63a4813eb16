package ctext

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// An Input is a variable on the device that no device code writes, so its value must come from the host.
type Input struct {
	Variable
	Space    string   // __device__, __managed__ or __constant__
	Declared diag.Pos // where it is
	Set      diag.Pos // where host code sets it; no File if it just lacks an initialiser
}

// Unfillable says what the variable is if no argument can be copied to it, and is else empty.
func (in Input) Unfillable() string {
	switch {
	case in.IsPointer():
		return "a pointer"
	case in.Space == "__managed__": // NVRTC cannot name its address
		return "managed memory"
	}
	return ""
}

// setters are the runtime's ways to a variable's memory.
var setters = []argument{
	{"cudaMemcpyToSymbol", 0}, {"cudaMemcpyToSymbolAsync", 0}, {"cudaGetSymbolAddress", 1}, {"cudaGraphAddMemcpyNodeToSymbol", 4},
}

// Inputs lists those that an entry reaches. The unit must still have its host code.
func (u *Unit) Inputs(entry string) (inputs []Input) {
	decls, macros := u.Decls(), u.Macros()
	_, used := Reach(decls, macros, entry)
	variables := slices.DeleteFunc(Variables(decls, macros, "__device__", "__managed__", "__constant__"), func(v Variable) bool {
		return !used[v.Name.Text] || v.IsConst() && v.Initialised || Expands(v.Type, macros, "__shared__")
	})
	if len(variables) == 0 {
		return nil
	}
	all, host := u.routines(decls), u.hostDecls(decls, macros, entry)
	device := slices.DeleteFunc(slices.Clone(decls), func(d Decl) bool {
		return slices.ContainsFunc(host, func(h Decl) bool { return h.Tokens[0] == d.Tokens[0] })
	})
	code := [][]Token{u.Tokens} // for what lies past the last declaration that can be read
	for _, d := range device {
		code = append(code, d.Tokens)
	}
	for _, v := range variables {
		if Has(v.Type, "extern") && slices.ContainsFunc(variables, func(w Variable) bool { return w.Name.Text == v.Name.Text && !Has(w.Type, "extern") }) {
			continue
		}
		in := Input{Variable: v, Space: "__device__", Declared: u.Lines[v.Name.Line].Pos()}
		for _, space := range []string{"__managed__", "__constant__"} {
			if Expands(v.Type, macros, space) {
				in.Space = space
			}
		}
		if _, written := u.writeIn(device, v, all); written && in.Space != "__constant__" {
			continue
		}
		at, set := u.setterOf(v.Name.Text, all)
		if !set && in.Space == "__managed__" {
			at, set = u.writeIn(host, v, all)
		}
		if set {
			in.Set = u.Lines[at.Line].Pos()
		}
		// With no setter to point to, it must be plain that nothing writes it.
		if set || !v.Initialised && (in.Space == "__constant__" || !v.MayWrite(code) && !v.mayBind(u.Tokens)) {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// writeIn finds a write in some declarations, or in a macro that they use.
func (u *Unit) writeIn(decls []Decl, v Variable, all routines) (Token, bool) {
	var code [][]Token
	var used []Token
	for _, d := range decls {
		uses := d.uses()
		if used = append(used, uses...); Has(uses, v.Name.Text) && !slices.Contains(d.Tokens, v.Name) {
			code = append(code, d.Tokens)
		}
	}
	macros := u.Macros()
	for _, d := range u.Definitions() {
		if Has(d.Body, v.Name.Text) && Expands(used, macros, d.Name) {
			code = append(code, d.Body)
		}
	}
	for _, tokens := range code {
		if at := all.firstWrite(tokens, v.object(), map[argument]bool{}); at >= 0 {
			return tokens[at], true
		}
	}
	return Token{}, false
}

// setterOf finds where a variable is given to one of the setters.
func (u *Unit) setterOf(name string, all routines) (Token, bool) {
	code := [][]Token{u.live()}
	for _, d := range u.Definitions() {
		code = append(code, d.Body)
	}
	for _, tokens := range code {
		// Old code names the variable in a string.
		for _, at := range slices.Concat(mentions(tokens, name), mentions(tokens, `"`+name+`"`)) {
			if all.sets(argumentAt(tokens, at), map[argument]bool{}) {
				return tokens[at], true
			}
		}
	}
	return Token{}, false
}

// sets reports whether an argument is a setter's, or is passed on to one.
func (all routines) sets(arg argument, seen map[argument]bool) bool {
	if seen[arg] {
		return false
	}
	seen[arg] = true
	return slices.Contains(setters, arg) || slices.ContainsFunc(all[arg.callee], func(r routine) bool {
		name, _ := r.param(arg.position)
		return slices.ContainsFunc(mentions(r.body, name), func(at int) bool { return all.sets(argumentAt(r.body, at), seen) })
	})
}
