package ctext

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// made tells what the macros that define kernels come to, under the usual options.
type made struct {
	byKernel map[string][]Decl // the calls
	byCall   map[Token][]Decl  // what each declares, by its first token
}

func (u *Unit) readMade() *made {
	m := &made{map[string][]Decl{}, map[Token][]Decl{}}
	calls, language := slices.DeleteFunc(slices.Clone(u.Decls()), func(d Decl) bool { return kernelMacro(d.Tokens, u.Macros()) < 0 }), "opencl"
	if len(calls) == 0 {
		return m
	} else if Expands(u.Tokens, u.Macros(), "__global__") {
		language = "cuda"
	}
	expanded := u.Preprocess(language, nil, new(diag.List)) // the compiler will report any error
	if expanded == nil {
		return m
	}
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

// Defines reports whether there is a kernel of that name, even one that a macro makes.
func (u *Unit) Defines(entry string) bool {
	return u.KernelsNamed(entry) != nil || u.made().byKernel[entry] != nil
}

// madeNames is plainNames for the call of such a macro.
func (u *Unit) madeNames(call Decl) (names []string) {
	for _, d := range u.made().byCall[call.Tokens[0]] {
		own := d.plainNames(u.Macros())
		if own == nil && !d.instantiates() {
			return nil
		} else if names = append(names, own...); !u.isKernel(d) && Expands(d.Tokens, u.Macros(), "__device__", "struct") {
			names = append(names, pasted)
		}
	}
	return names
}
