package source

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
)

// tunedText is a variant's code. A template may unfold quite differently for other
// knobs, so each tuning for the language has a whole text of its own, under #if.
func (files *Files) tunedText(v *plan.Variant, d *dialect.Dialect, errs *diag.List) string {
	text := func(v *plan.Variant) string {
		before := len(*errs)
		if f := files.newFile(v, d, errs); len(*errs) == before {
			return f.text()
		}
		return ""
	}
	usual, branches, directive := text(v), "", "#if"
	for _, t := range v.Tunings() {
		if usual == "" || strings.HasPrefix(t.Device, "cuda/") != (d == cuda.Dialect) {
			continue
		}
		condition := t.When.Format(func(name string) string {
			if name == "$device" {
				return "KG_DEVICE"
			}
			return "KG_SIZE_" + name
		})
		branches += fmt.Sprintf("%s %s // as tuned\n%s", directive, condition, text(withKnobs(v, t.Knobs)))
		directive = "#elif"
	}
	if branches == "" {
		return usual
	}
	return branches + "#else\n" + usual + "#endif\n"
}

func withKnobs(v *plan.Variant, values map[string]int64) *plan.Variant {
	k, changed := *v.Kernel, *v
	k.Tune, changed.Kernel = slices.Clone(k.Tune), &k
	for i, knob := range k.Tune {
		if value, ok := values[knob.Name.Text]; ok {
			k.Tune[i].Value = value
		}
	}
	return &changed
}

// settle puts into one of the launch's formulas all but the open sizes and arguments.
func settle(f *formula.Formula, k *plan.Kernel) string {
	text := f.Format(func(name string) string {
		if !slices.ContainsFunc(k.Tune, func(knob spec.Knob) bool { return knob.Name.Text == name }) {
			return name
		}
		value := name
		for i, v := range k.Variants {
			for _, t := range v.Tunings() {
				if tuned, ok := t.Knobs[name]; ok {
					value = fmt.Sprintf("where(%s && $variant == %d, %d, %s)", t.When, i, tuned, value)
				}
			}
		}
		return value
	})
	return ir.Formula("%s", text).Fold(Fixed(k.Kernel)).String()
}
