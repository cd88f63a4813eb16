package ctext

import (
	"slices"
	"strings"
)

var kernelWords = []string{"__global__", "__kernel", "kernel"}

// Kernels lists the definitions of kernels.
func (u *Unit) Kernels() []Decl {
	macros := u.Macros()
	return slices.DeleteFunc(u.Decls(), func(d Decl) bool {
		return d.Body == nil || !Expands(d.Head, macros, kernelWords...)
	})
}

// kernelMacro finds the last token of a leading macro call that defines a kernel, or is -1.
func kernelMacro(tokens []Token, macros map[string][]Token) int {
	if macros[tokens[0].Text] == nil || !Expands(tokens[:1], macros, kernelWords...) {
		return -1
	}
	end := 0
	if len(tokens) > 1 && tokens[1].Text == "(" {
		end = closing(tokens, 1)
	}
	switch {
	case end < 0 || Expands(tokens[:1], macros, "{"):
		return end
	case end+1 < len(tokens) && tokens[end+1].Text == "{":
		return closing(tokens, end+1)
	}
	return -1
}

// Unread lists the words and macros that mark a kernel which Kernels lacks.
func (u *Unit) Unread() (marks []Token) {
	macros, kernels, read := u.Macros(), u.Kernels(), map[Token]bool{}
	for _, d := range u.Decls() {
		if slices.ContainsFunc(kernels, func(k Decl) bool { return k.Name == d.Name }) {
			for _, t := range d.Head {
				read[t] = true
			}
		}
	}
	tokens := u.live()
	for i, t := range tokens {
		bare := t.Text == "kernel" && HasAt(tokens, i+1, "void", "__attribute__") // else a name in CUDA
		if !read[t] && (bare || Expands(tokens[i:i+1], macros, "__global__", "__kernel")) {
			marks = append(marks, t)
		}
	}
	return marks
}

// Overload finds another kernel that has d's name wherever d is compiled.
// Templates are left to the compiler.
func (u *Unit) Overload(d Decl, kernels []Decl) (other Decl, found bool) {
	for _, other := range kernels {
		if other.Scope+other.Name != d.Scope+d.Name || other.Tokens[0] == d.Tokens[0] || Has(slices.Concat(d.Tokens, other.Tokens), "template") {
			continue
		}
		from, to := min(d.Body[0].Line, other.Body[0].Line), max(d.Body[0].Line, other.Body[0].Line)
		depth, apart := 0, false
		for _, between := range u.Directives {
			switch {
			case between.First < from || between.First > to:
			case strings.HasPrefix(between.Name, "if"):
				depth++
			case between.Name == "endif":
				depth, apart = depth-1, apart || depth == 0
			case strings.HasPrefix(between.Name, "el"):
				apart = apart || depth == 0
			}
		}
		if !apart && depth == 0 {
			return other, true
		}
	}
	return Decl{}, false
}
