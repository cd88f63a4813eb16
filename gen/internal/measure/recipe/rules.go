package recipe

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/plan"
)

// keepRules moves made-up sizes and extents to the nearest values, above if there are any, that break none of a kernel's rules.
func keepRules(k *plan.Kernel, values map[string]int64, madeUp func(name string) bool) {
	const farthest = 1 << 16
	for i, rule := range k.Rules {
		broken := func() bool {
			return slices.ContainsFunc(k.Rules[:i+1], func(r plan.Rule) bool { return r.Holds.Fold(values).String() == "0" })
		}
		for _, name := range slices.Backward(rule.Holds.Names()) {
			start, known := values[name]
			if !known || !madeUp(name) {
				continue
			}
			for _, step := range []int64{1, -1} {
				for n := start; n > 0 && n < start+farthest && broken(); n += step {
					if size := k.Size(name); size == nil || size.Allows(n) {
						values[name] = n
					}
				}
			}
			if broken() {
				values[name] = start
			}
		}
	}
}
