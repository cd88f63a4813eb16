package plan

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
)

// A Rule is a condition on the sizes and integer arguments of a launch.
type Rule struct {
	Holds *formula.Formula
	Says  string
}

// AddRule has each launch of the kernel check a condition, unless the variant's sizes settle it.
func (v *Variant) AddRule(pos diag.Pos, holds *formula.Formula, format string, args ...any) {
	says := fmt.Sprintf(format, args...)
	switch value, settled := holds.Fold(v.Sizes).Constant(); {
	case settled && value == 0:
		v.Errorf(pos, "%s", says)
	case !settled && !slices.ContainsFunc(v.Parent.Rules, func(r Rule) bool { return r.Says == says }):
		v.Parent.Rules = append(v.Parent.Rules, Rule{holds.Fold(v.Kernel.FixedSizes()), says})
	}
}

func (r Rule) describe() launch.Rule { return launch.Rule{Holds: r.Holds.String(), Says: r.Says} }
