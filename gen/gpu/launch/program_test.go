package launch

import (
	"fmt"
	"testing"
)

func TestEachVariantGetsItsPartOfSharedPlans(t *testing.T) {
	p, err := newProgram(&Kernel{Variants: make([]Variant, 3), Plans: []Plan{
		{Variants: []int{0, 2}, Scratch: "{1; min(2, 3)} * {4; 5}"},
		{Scratch: "{6; 7; 8}"},
	}})
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, plans := range p.plans {
		for _, each := range plans {
			got = append(got, fmt.Sprintf("%d.%d: %s", each.variant, each.index, each.scratch.text))
		}
	}
	if want := "[0.0: 1 * 4 0.1: 6 1.0: 7 2.0: min(2, 3) * 5 2.1: 8]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}
