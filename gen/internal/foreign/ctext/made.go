package ctext

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// made tells what the macros that define kernels or device functions come to, under the usual options.
type made struct {
	byKernel map[string][]Decl // the calls
	byCall   map[Token][]Decl  // what each declares, by its first token
	expanded *Unit             // nil if there are none
}

func (u *Unit) readMade() *made {
	m := &made{byKernel: map[string][]Decl{}, byCall: map[Token][]Decl{}}
	calls, language := slices.DeleteFunc(slices.Clone(u.Decls()), func(d Decl) bool { return !u.makes(d, "__device__") && !u.makes(d, kernelWords...) }), "opencl"
	if len(calls) == 0 {
		return m
	} else if Expands(u.Tokens, u.Macros(), "__global__", "__device__") {
		language = "cuda"
	}
	expanded := u.Preprocess(language, nil, new(diag.List)) // the compiler will report any error
	if expanded == nil {
		return m
	}
	m.expanded = expanded
	byLine := map[int][]Decl{}
	for _, d := range expanded.Decls() {
		line := expanded.origins[d.Tokens[0].Line]
		byLine[line] = append(byLine[line], d)
	}
	for _, call := range calls {
		m.byCall[call.Tokens[0]] = byLine[call.Tokens[0].Line]
		for _, d := range byLine[call.Tokens[0].Line] {
			if expanded.isKernel(d) {
				m.byKernel[d.Name] = append(m.byKernel[d.Name], call)
			}
		}
	}
	return m
}

// makes reports whether a declaration is just the call of a macro, which leads to one of the words.
func (u *Unit) makes(d Decl, words ...string) bool {
	macros := u.Macros()
	isCall := kernelMacro(d.Tokens, macros) >= 0 || d.Name == "" && macros.Bodies[d.Tokens[0].Text] != nil && HasAt(d.Tokens, len(d.Tokens)-1, ")")
	return isCall && Expands(d.Tokens, macros, words...)
}

// Defines reports whether there is a kernel of that name, even one that a macro makes.
func (u *Unit) Defines(entry string) bool {
	return u.KernelsNamed(entry) != nil || u.made().byKernel[entry] != nil
}

// madeNames is plainNames for the call of a macro that defines a kernel.
func (u *Unit) madeNames(call Decl) (names []string) {
	if !u.makes(call, kernelWords...) {
		return nil
	}
	for _, d := range u.made().byCall[call.Tokens[0]] {
		own := d.plainNames(u.Macros())
		if own == nil && len(d.Tokens) > 1 && !d.instantiates() {
			return nil
		} else if names = append(names, own...); !u.isKernel(d) && Expands(d.Tokens, u.Macros(), "__device__", "struct") {
			names = append(names, pasted)
		}
	}
	return names
}

// unmarkedOnDevice has the first tokens of the functions without a mark that device code uses all the same.
func (m *made) unmarkedOnDevice() map[Token]bool {
	found := map[Token]bool{}
	if m.expanded != nil {
		_, device := m.expanded.splitHost("")
		for _, d := range device {
			found[d.Tokens[0]] = d.Name != "" && !Has(d.Head, deviceMarks...)
		}
	}
	return found
}
