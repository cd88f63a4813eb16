package plan

import (
	"fmt"
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// Choices holds the values that a tuning may give each of a kernel's knobs.
func Choices(k *spec.Kernel, op *Op) map[string][]int64 {
	choices := map[string][]int64{}
	for _, knob := range op.Knobs {
		for value := knob.Min; value <= knob.Max; value *= 2 {
			choices[knob.Name] = append(choices[knob.Name], value)
		}
	}
	for _, knob := range k.Tune {
		if knob.Choices != nil {
			choices[knob.Name.Text] = knob.Choices
		}
	}
	return choices
}

// Misfit says why a tuning cannot be one of the kernel's, or is empty.
func Misfit(t spec.Tuning, k *spec.Kernel, op *Op) string {
	if (t.Type != "" || k.Types != nil) && !slices.Contains(k.Types, t.Type) {
		return fmt.Sprintf("%s has no variant of type %q", k.Name.Text, t.Type)
	}
	for _, size := range k.OpenSizes() {
		if n, ok := t.Sizes[size.Name.Text]; !ok || !size.Allows(n) {
			return fmt.Sprintf("the tuning has no value that %s allows for its size %s", k.Name.Text, size.Name.Text)
		}
	}
	if len(t.Sizes) != len(k.OpenSizes()) {
		return "the tuning has a size that " + k.Name.Text + " does not leave open"
	}
	choices := Choices(k, op)
	for _, name := range slices.Sorted(maps.Keys(t.Knobs)) {
		if choices[name] == nil {
			return fmt.Sprintf("%s has no knob %s", k.Name.Text, name)
		} else if !slices.Contains(choices[name], t.Knobs[name]) {
			return fmt.Sprintf("%s is %d, and %s allows %v", name, t.Knobs[name], k.Name.Text, choices[name])
		}
	}
	return ""
}

func checkTunings(k *spec.Kernel, op *Op, errs *diag.List) {
	for _, t := range k.Tunings {
		if problem := Misfit(t, k, op); problem != "" {
			errs.Addf(t.Pos, "%s; remove this tuning, or run kerngen tune on its device", problem)
		}
	}
}

// A Tuned is a tuning of one variant, with the condition under which a launch takes it.
type Tuned struct {
	spec.Tuning
	When *formula.Formula // over $device and the variant's open sizes
}

// serves reports whether the variant's code can run with a type and set of open sizes.
func (v *Variant) serves(elementType string, sizes map[string]int64) bool {
	for name, value := range sizes {
		if own, fixed := v.Sizes[name]; fixed && own != value {
			return false
		}
	}
	return v.Type == elementType
}

// Tunings lists those of the kernel's tunings that fall to this variant.
func (v *Variant) Tunings() (tuned []Tuned) {
	for _, t := range v.Kernel.Tunings {
		// A launch takes the first variant that serves it. While v is planned, only the earlier ones are listed.
		first := slices.IndexFunc(v.Parent.Variants, func(other *Variant) bool { return other.serves(t.Type, t.Sizes) })
		if !v.serves(t.Type, t.Sizes) || first >= 0 && v.Parent.Variants[first] != v {
			continue
		}
		when := device.Model.Eq(1 + slices.Index(v.Kernel.Devices(), t.Device))
		for _, name := range v.OpenSizes() {
			when = formula.All(when, formula.Name(name).Eq(t.Sizes[name]))
		}
		tuned = append(tuned, Tuned{t, when})
	}
	return tuned
}

// Knob returns a device's tuned value, else the one under tune, else the usual one.
func (v *Variant) Knob(knob Knob, usual formula.Operand) *formula.Formula {
	value := formula.Of(usual)
	for _, pin := range v.Kernel.Tune {
		if pin.Name.Text == knob.Name {
			value = formula.Number(pin.Value)
		}
	}
	for _, t := range v.Tunings() {
		if tuned, ok := t.Knobs[knob.Name]; ok {
			value = formula.Where(t.When, tuned, value)
		}
	}
	return value
}
