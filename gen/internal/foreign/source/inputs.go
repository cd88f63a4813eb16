package source

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// fills reports whether each launch copies an argument to the variable.
func fills(s *spec.Source, variable string) bool {
	return slices.ContainsFunc(s.Slots, func(slot spec.Slot) bool { return slot.Constant && slot.Name.Text == variable })
}

// checkInputs refuses a spec that leaves a variable to the host's code, which does not run.
func (f *file) checkInputs(whole *reading) {
	for _, in := range f.inputs(whole) {
		name := in.Name.Text
		// For a __constant__ with no initialiser, unsetChecks has the compiler's exact answer.
		// Another kernel may set one that changes, so checkResets judges those.
		if in.Changed || fills(f.Kernel.Source, name) && in.Unfillable() == "" || in.Space == "__constant__" && !in.Initialised {
			continue
		}
		cause, remedy := "nothing in the source sets", fmt.Sprintf("add `%s: constant %s` to args", name, formOf(in.Variable))
		if what := in.Unfillable(); what != "" {
			remedy = "a spec cannot fill " + what + ", so make it a parameter"
		}
		if in.Set.File != "" {
			cause = "only host code sets, at " + shortPos(in.Set) + ", and that is left out"
		} else {
			remedy += ", or give it an initialiser at " + shortPos(in.Declared)
		}
		f.errs.Addf(f.Kernel.Name.Pos, "%s uses the %s variable %s, which %s; %s", f.code.Entry.Text, in.Space, name, cause, remedy)
	}
}

// checkResets refuses kernels of one file that go on from the last launch's value of a variable which host code would have reset.
func checkResets(files []*file) {
	filled := map[string]bool{}
	for _, f := range files {
		for _, slot := range f.Kernel.Source.Slots {
			filled[slot.Name.Text] = filled[slot.Name.Text] || slot.Constant
		}
	}
	for _, f := range files {
		for _, in := range f.inputs(f.whole()) {
			name, remedy := in.Name.Text, "reset it with a kernel"
			if in.Unfillable() == "" {
				remedy = fmt.Sprintf("add `%s: constant %s` to the args of a kernel that should start afresh, or %s", name, formOf(in.Variable), remedy)
			}
			if in.Changed && (!filled[name] || in.Unfillable() != "") {
				f.errs.Addf(f.Kernel.Name.Pos, "%s uses the %s variable %s, which only host code resets, at %s, and that is left out; %s",
					f.code.Entry.Text, in.Space, name, shortPos(in.Set), remedy)
			}
		}
	}
}

// formOf suggests a form for a variable, with T for an element that only the compiler knows.
func formOf(v ctext.Variable) string {
	brackets, words := "", v.Type
	if at := ctext.Index(words, "["); at >= 0 {
		brackets, words = "[]", words[:at]
	}
	words = slices.DeleteFunc(slices.Clone(words), func(t ctext.Token) bool {
		return slices.Contains([]string{"__device__", "__constant__", "static", "volatile"}, t.Text)
	})
	for _, name := range elem.Names() {
		if ir.Scalar(name).CUDA == ctext.Join(words) {
			return brackets + name
		}
	}
	return brackets + "T"
}

// usings lets the bare name of an argument stand for its variable in a namespace.
func (f *file) usings(u *ctext.Unit) (lines []ctext.Line) {
	for _, slot := range f.Kernel.Source.Slots {
		found := u.VariablesNamed(slot.Name.Text)
		if slot.Constant && found != nil && found[0].Scope != "" && !slices.ContainsFunc(found, func(v ctext.Variable) bool { return v.Scope != found[0].Scope }) {
			lines = append(lines, lineAt(u.Lines[found[0].Name.Line].Pos(), "using %s%s;", found[0].Scope, slot.Name.Text))
		}
	}
	return lines
}
