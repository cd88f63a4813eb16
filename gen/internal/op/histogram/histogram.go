// Package histogram is a map that counts into bins.
package histogram

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/op/mapping"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Op is op: histogram.
var Op = plan.Op{
	Name:      "histogram",
	Templates: mapping.Op.Name,
	Knobs:     []plan.Knob{kit.BlockKnob, kit.UnrollKnob},
	Tallies:   true,
	Check:     checkHistogram,
	Plan:      mapping.Op.Plan,
}

func checkHistogram(k *spec.Kernel, errs *diag.List) {
	kit.Forms{Batch: true}.Check(k, errs)
	if len(*errs) == 0 && !slices.ContainsFunc(k.Args, kit.IsAccum) {
		errs.Addf(k.Op.Pos, "a histogram needs an argument such as accum [256]uint32; without one, use op: map")
	}
}
