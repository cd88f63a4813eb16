package ctext

import (
	"slices"
	"strings"
)

var kernelWords = []string{"__global__", "__kernel", "kernel"}

func (u *Unit) readKernels() []Decl {
	return slices.DeleteFunc(slices.Clone(u.Decls()), func(d Decl) bool { return !u.isKernel(d) })
}

func (u *Unit) isKernel(d Decl) bool {
	return d.Body != nil && Expands(d.Head, u.Macros(), kernelWords...)
}

// KernelsNamed lists the definitions of kernels that have a name, bare or with all of its namespaces, or a Signature.
func (u *Unit) KernelsNamed(name string) []Decl { return u.index().kernels[name] }

// kernelMacro finds the last token of a leading macro call that defines a kernel, or is -1.
func kernelMacro(tokens []Token, macros *Macros) int {
	if macros.Bodies[tokens[0].Text] == nil || !Expands(tokens[:1], macros, kernelWords...) {
		return -1
	}
	end := 0
	if HasAt(tokens, 1, "(") {
		end = closing(tokens, 1)
	}
	switch {
	case end < 0 || Expands(tokens[:1], macros, "{"):
		return end
	case HasAt(tokens, end+1, "{"):
		return closing(tokens, end+1)
	}
	return -1
}

// Unread lists the words and macros that mark a kernel which Kernels lacks.
func (u *Unit) Unread() (marks []Token) {
	macros, read := u.Macros(), map[Token]bool{}
	for _, d := range u.Decls() {
		if u.KernelsNamed(d.Name) != nil {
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
func (u *Unit) Overload(d Decl) (other Decl, found bool) {
	namesakes := u.index().overloads[overloadKey{d.Scope + d.Name, u.branchAt(d.Body[0].Line)}]
	if len(namesakes) < 2 || Has(d.Tokens, "template") {
		return Decl{}, false
	} else if compare(namesakes[0].Tokens[0], d.Tokens[0]) == 0 {
		return namesakes[1], true
	}
	return namesakes[0], true
}

// Signature names one overload of a function, given its parameters' types in their brackets.
func Signature(name, types string) string { return name + strings.Join(strings.Fields(types), "") }

// Signature is the declaration's own.
func (d Decl) Signature() string {
	return Signature(d.Scope+d.Name, "("+strings.Join(d.ParamTypes(), ",")+")")
}
