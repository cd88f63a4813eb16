package plan

import "github.com/kerngen/kerngen/gen/internal/front/ir"

// Merge is the way in which the body updates an accum argument.
func (v *Variant) Merge(slot int) ir.Merge {
	for _, stage := range v.Twin.Stages() {
		if bins := Param(stage, ir.Argument, slot); bins != nil {
			return bins.Merge
		}
	}
	return ir.Add
}
