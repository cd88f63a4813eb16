package recipe

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// An Instance is a type with a value for each open size.
type Instance struct {
	Type  string
	Sizes map[string]int64
}

// instanceOf picks, for each size that a variant leaves open, a value that has no
// variant of its own. The sizes take turns at the wishes, and come as near as they can.
func instanceOf(v *plan.Variant, wishes ...int64) Instance {
	picked := Instance{v.Type, map[string]int64{}}
	for nth, size := range v.Kernel.OpenSizes() {
		n, fixed := v.Sizes[size.Name.Text]
		if !fixed {
			n = notPrebuilt(size, size.Near(wishes[nth%len(wishes)]))
		}
		picked.Sizes[size.Name.Text] = n
	}
	keepRules(v.Parent, picked.Sizes, func(name string) bool { return v.Sizes[name] == 0 })
	return picked
}

func notPrebuilt(size spec.Size, near int64) int64 {
	for distance := range int64(len(size.Values) + 1) {
		neighbours := []int64{near + distance, near - distance}
		if size.Pow2 {
			neighbours = []int64{near << distance, near >> distance}
		}
		for _, n := range neighbours {
			if size.Allows(n) && !slices.Contains(size.Values, n) {
				return n
			}
		}
	}
	return near
}

// Typical has sizes that are worth timing: long rows and large matrices, but short private arrays.
func Typical(v *plan.Variant) Instance {
	wish := int64(1024)
	if !v.ByElement {
		wish = defaultExtent
	} else if len(v.OpenSizes()) > 1 {
		wish = 256
	}
	return instanceOf(v, wish)
}

// Request asks for the instance, on top of some other inputs.
func (i Instance) Request(inputs map[string]string, items int64) Request {
	given := map[string]string{}
	maps.Copy(given, inputs)
	for name, n := range i.Sizes {
		given[name] = strconv.FormatInt(n, 10)
	}
	return Request{Type: i.Type, Given: given, Items: items}
}

// Words names the instance, as in float32 and N=16.
func (i Instance) Words() []string {
	words := strings.Fields(i.Type)
	for _, name := range slices.Sorted(maps.Keys(i.Sizes)) {
		words = append(words, fmt.Sprintf("%s=%d", name, i.Sizes[name]))
	}
	return words
}
