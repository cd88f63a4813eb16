package spec

import (
	"go/token"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// checkNames checks the names that a kernel declares, and their uses outside the body.
func (r *reader) checkNames(k *Kernel) {
	declared := map[string]string{}
	if k.Types != nil {
		declared["T"] = "the element type"
	}
	declare := func(name Word, what string) {
		switch earlier := declared[name.Text]; {
		case token.IsKeyword(name.Text):
			r.errs.Addf(name.Pos, "%s is a Go keyword, so it cannot name %s", name.Text, what)
		case !token.IsIdentifier(name.Text) || name.Text == "_":
			r.errs.Addf(name.Pos, "%q is not a Go identifier, so it cannot name %s", name.Text, what)
		case earlier != "":
			r.errs.Addf(name.Pos, "%s already names %s", name.Text, earlier)
		}
		declared[name.Text] = what
	}
	var sizes []string
	for _, size := range k.Sizes {
		declare(size.Name, "a size")
		sizes = append(sizes, size.Name.Text)
	}
	for _, c := range k.Consts {
		declare(c.Name, "a const")
	}
	integers := slices.Clone(sizes)
	args := k.declaredArgs()
	if k.Source != nil {
		for _, knob := range k.Tune {
			declare(knob.Name, "a value under tune")
			integers = append(integers, knob.Name.Text)
		}
	}
	for _, arg := range args {
		declare(arg.Name, "an argument")
		if arg.Elem == "T" && k.Types == nil {
			r.errs.Addf(arg.Pos, "T is not bound; give the kernel a type, such as type: float32")
		}
		if arg.Mode == Scalar && strings.Contains(arg.Elem, "int") {
			integers = append(integers, arg.Name.Text)
		}
	}
	extents, what := slices.Clone(k.Shape), "a size or an integer argument"
	for _, arg := range args {
		extents = append(extents, arg.Dims...)
	}
	if k.Source != nil {
		extents, what = append(extents, k.Source.extents()...), "a size, a value under tune or an integer argument"
	}
	for _, extent := range extents {
		r.checkUses(extent, integers, what)
	}
}

func (r *reader) checkUses(e Expr, allowed []string, what string) {
	for _, name := range e.Names() {
		if !slices.Contains(allowed, name) {
			r.errs.Addf(e.Pos, "%s is not %s%s", name, what, diag.NearMiss(name, allowed))
		}
	}
}
