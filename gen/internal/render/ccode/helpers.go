package ccode

import (
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// A helper is what a helper's template sees.
type helper struct {
	kernelView
	Name    string
	T, From cprint.Scalar

	merge ir.Merge
}

// Bins are those of type T, with the merge that the helper's name gives.
func (h helper) Bins() cprint.Merger { return h.printer.Merger(h.merge, h.T.Type()) }

// Owner is the argument whose records are of type T.
func (h helper) Owner() *argView {
	return h.Args[slices.IndexFunc(h.Args, func(a *argView) bool { return a.Scalar == h.T })]
}

// With is that of the kernelView.
func (h helper) With(pairs ...any) helper {
	h.kernelView = h.kernelView.With(pairs...)
	return h
}

// helper returns the definition of a word that names one, as templates/lib/file.c.tmpl describes, or "".
func (k kernelView) helper(word string) string {
	h, name := helper{kernelView: k, Name: word, T: k.printer.Generic.Scalar()}, word
	if !strings.HasPrefix(word, "kg_") {
		isType := word == "T" || word == "stored_t" || slices.ContainsFunc(elem.Types, func(t elem.Type) bool { return t.C == word })
		if !isType && !strings.HasPrefix(word, "KG_") || !k.e.Has(word) {
			return ""
		}
	}
	for !k.e.Has(name) {
		cut := strings.LastIndexByte(name, '_')
		if t, ok := k.scalarNamed(name[cut+1:]); ok {
			h.From, h.T, name = h.T, t, name[:cut]
		} else if i := slices.IndexFunc(ir.Merges, func(m ir.Merge) bool { return m.String() == name[cut+1:] }); i >= 0 {
			h.merge, name = ir.Merges[i], name[:cut]
		} else if bare := strings.TrimRight(name, "0123456789"); bare != name {
			h.level, _ = strconv.Atoi(name[len(bare):])
			name = bare
		} else {
			break
		}
	}
	return k.e.Execute(name, h)
}

func (k kernelView) scalarNamed(suffix string) (cprint.Scalar, bool) {
	if i := slices.IndexFunc(elem.Types, func(t elem.Type) bool { return t.Suffix == suffix }); i >= 0 {
		return cprint.Concrete(ir.Scalar(elem.Types[i].Name)), true
	}
	if i := slices.IndexFunc(k.Args, func(a *argView) bool { return a.IsRecord() && a.Suffix() == suffix }); i >= 0 {
		return k.Args[i].Scalar, true
	}
	return k.printer.Generic.Scalar(), suffix == "T"
}
