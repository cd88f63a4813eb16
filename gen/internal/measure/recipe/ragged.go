package recipe

import (
	"cmp"

	"github.com/kerngen/kerngen/gen/internal/plan"
)

// settleRagged is settleGrid for ragged rows. Those that are made up have defaultExtent elements on average.
func (in *Inputs) settleRagged(wanted int64) error {
	items, elements, lastOffset, longest := int64(-1), int64(-1), int64(-1), int64(defaultExtent)
	for _, arg := range in.Kernel.Args {
		array, given := in.given[arg.Name.Text]
		switch {
		case arg.Offsets && given:
			if items = max(array.Len()-1, 0); array.Len() > 0 {
				lastOffset = max(array.Int(items), 0)
			}
		case arg.Ragged && given && (elements < 0 || array.Len() < elements):
			elements = array.Len()
		case arg.PerItem() && !arg.Ragged:
			length, err := in.evaluate(plan.Product(arg.Dims))
			if err != nil {
				return err
			}
			if longest = max(longest, length); given && items < 0 {
				items = array.Len() / max(length, 1)
			}
		}
	}
	if items < 0 && elements >= 0 {
		items = cmp.Or(wanted, elements/defaultExtent+1)
	} else if items < 0 {
		if items = cmp.Or(wanted, max(1, in.scale.Elements/longest)); in.scale.awkward {
			items = min(in.scale.mostItems, items|1)
		}
	}
	if in.grid, in.elements = []int64{items}, elements; elements < 0 && lastOffset >= 0 {
		in.elements = lastOffset
	} else if elements < 0 {
		in.elements = product([]int64{items, defaultExtent})
	}
	if wanted != 0 && wanted != items {
		return CountError{wanted, items}
	}
	return nil
}
