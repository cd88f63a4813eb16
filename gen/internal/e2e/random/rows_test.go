package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// These operations have rows of many widths, which may be ordered. All of a sort's items are one row.
const (
	scanned   = "scanned"
	ragged    = "ragged"
	selection = "selection"
	ranked    = "ranked"
)

// widths reach the plans for many rows in a tile, for selections that stream, and for rows in parts.
var widths = map[string][]int{scanned: {1, 5, 37, 256, 300, 1000, 4099, 9001}, selection: {9001, 70001}, ranked: {7, 300, 1100}}

// rowShape is the harness's type of that name.
type rowShape struct {
	width int
	kept  [3]int // the length of x, y and digest in each row, or 0 for all of it
}

// addRows picks the extents, as sizes or as arguments, and perhaps an order.
func (k *kernel) addRows(r *rand.Rand) {
	varying := k.op.name != selection && r.IntN(3) == 0
	extent := func(name string, value int) {
		if varying {
			k.extents = append(k.extents, extent{name, value})
		} else {
			k.op.keys += fmt.Sprintf("\n  %s: %d", name, value)
		}
	}
	if k.op.name == ragged {
		k.offsets = pick(r, "int32", "int64")
	} else {
		k.shape.width = pick(r, widths[k.op.name]...)
	}
	if k.op.name == scanned || k.op.name == ranked {
		extent("N", k.shape.width)
	}
	if k.op.specName() == "rows" && r.IntN(3) == 0 {
		return
	}
	k.addOrder(r)
	if k.op.name != selection && r.IntN(4) == 0 {
		return
	}
	kept, mixed := pick(r, 1, 3, 10, 33, 200), k.op.specName() == "rows" && r.IntN(2) == 0
	for i := range k.outputs {
		if mixed {
			kept = pick(r, 0, 1, 3, 10, 33, 200, 5000)
		}
		if k.shape.kept[i] = kept; k.op.name != ragged {
			k.shape.kept[i] = min(kept, k.shape.width)
		}
		if name := "Kept"; kept > 0 {
			if mixed {
				name += fmt.Sprint(i)
			}
			if mixed || i == 0 {
				extent(name, k.shape.kept[i])
			}
			k.outputs[i] = k.op.out[:strings.LastIndex(k.op.out, "[")] + "[" + name + "]"
		}
	}
}

// addOrder takes its keys from the inputs alone or from what is computed, as plans store only costly keys.
func (k *kernel) addOrder(r *rand.Rand) {
	w := &writer{Rand: r, scope: pick(r, k.inputs(), slices.Concat(k.stage("first"), k.results))}
	if k.op.name == ranked {
		w.scope = slices.Concat(k.inputs()[2:], k.results)
	}
	var keys []string
	for range 1 + r.IntN(2) {
		t := pick(r, keyTypes...)
		keys = append(keys, fmt.Sprintf(pick(r, "%s(%s)", "descending(%s(%s))"), t.name, w.expression(t, 1)))
	}
	k.between += "order(" + strings.Join(keys, ", ") + ")\n"
}

// rowStatements give each row a digest of its totals, and may let each element see where it is.
func (k *kernel) rowStatements() string {
	code, seen := "var rowDigest uint64\n", &writer{digest: "rowDigest"}
	for _, v := range k.totals {
		code += seen.observe(v.name, v.typ) + "\n"
	}
	if k.exact { // any coin will do
		code += "lastDigest += uint64(index() + 3*coord(0) + 5*coord(1))\n"
	}
	return code + "total = rowDigest\n"
}
