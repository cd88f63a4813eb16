package spec

import (
	"go/token"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// checkNames checks the names that a kernel declares, and their uses outside the body.
func (r *reader) checkNames(k *Kernel) {
	r.bindOffsets(k)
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
	var integers []string
	for _, size := range k.Sizes {
		declare(size.Name, "a size")
		integers = append(integers, size.Name.Text)
	}
	for _, c := range k.Consts {
		declare(c.Name, "a const")
	}
	extents, what := slices.Clone(k.Shape), "a size or an integer argument"
	if k.Source != nil {
		what = "a size, a value under tune or an integer argument"
		for _, knob := range k.Tune {
			declare(knob.Name, "a value under tune")
			integers = append(integers, knob.Name.Text)
		}
	}
	for _, arg := range k.declaredArgs() {
		declare(arg.Name, "an argument")
		if arg.Elem == "T" && k.Types == nil {
			r.errs.Addf(arg.Pos, "T is not bound; give the kernel a type, such as type: float32")
		}
		if arg.isInteger() {
			integers = append(integers, arg.Name.Text)
		}
		extents = append(extents, arg.Dims...)
	}
	if k.Source != nil {
		extents = append(extents, k.Source.extents()...)
	}
	for _, extent := range extents {
		for _, name := range extent.Names() {
			switch arg := k.Arg(name); {
			case slices.Contains(integers, name):
			case arg != nil && arg.Slice && k.Source == nil:
				r.errs.Addf(extent.Pos, "%s is not %s; if it tells where each row starts, write it as offsets []int32 or offsets []int64", name, what)
			default:
				r.errs.Addf(extent.Pos, "%s is not %s%s", name, what, diag.NearMiss(name, integers))
			}
		}
	}
}
