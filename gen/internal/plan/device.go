package plan

import (
	"slices"

	"github.com/kerngen/kerngen/gen/internal/plan/device"
)

// PlansFor lists the plans that a kind of device may come to use.
func (v *Variant) PlansFor(kind device.Kind) []*Plan {
	var plans []*Plan
	for _, p := range v.Plans {
		holds, settled := p.When.Fold(kind.Facts()).Constant()
		if !settled || holds != 0 {
			plans = append(plans, p)
		}
		if settled && holds != 0 {
			break
		}
	}
	return plans
}

// AloneOn reports whether a kind of device may use the plan, and always with one thread in a block.
func (p *Plan) AloneOn(kind device.Kind) bool {
	threads, _ := p.threads.Fold(kind.Facts()).Constant()
	return threads == 1 && slices.Contains(p.variant.PlansFor(kind), p)
}
