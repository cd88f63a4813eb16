package plan

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// Derived names the constants that the launcher works out from the open sizes.
// Formulas and printed code use them as they do sizes.
func (v *Variant) Derived() (names []string) {
	for _, step := range v.steps {
		if step.Name != "" {
			names = append(names, step.Name)
		}
	}
	return names
}

// DerivedAt gives their values at some sizes, or 1 for each if a launch would refuse those.
func (v *Variant) DerivedAt(sizes map[string]int64) (named []Named) {
	var values []int64
	if program, err := exact.NewProgram(v.steps); err == nil {
		values, _ = program.Run(sizes)
	}
	for i, name := range v.Derived() {
		named = append(named, Named{name, formula.Number(1)})
		if values != nil {
			named[i].Value = formula.Number(values[i])
		}
	}
	return named
}
