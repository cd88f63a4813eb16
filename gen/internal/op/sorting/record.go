package sorting

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op/kit"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A record is what the sweeps move of an item: as little as its key and the rest of the body need.
type record struct {
	Columns []column
	// Stored says that the first pass works the key out, into columns of its own.
	Stored bool
	// Selects says that a selection has stored the records, each as one key whose lowest words are its origin.
	Selects bool
	// Fetched are the slots of the inputs that the last sweep reads at the item's origin.
	// Saved are those of them that an output could overwrite, which the first pass copies.
	Fetched, Saved []int
	Outputs        []int
}

// A column is an input, a word of the key, or else the item's origin.
type column struct {
	Number     int // ends the names of its variables
	Slot, Word int // or -1
	bytes      int64
}

// IsOrigin reports whether the column holds index().
func (c column) IsOrigin() bool { return c.Slot < 0 && c.Word < 0 }

func recordOf(v *plan.Variant) record {
	args, key, item := v.Kernel.Args, v.Program.Order.Key, v.Program.Item
	r := record{Outputs: kit.SlotsOf(v.Kernel, isOutput)}
	words := (v.Program.Order.Bits + wordBits - 1) / wordBits
	if selectedOf(v) != nil {
		r.Stored, r.Selects, r.Fetched = true, true, kit.SlotsOf(v.Kernel, kit.IsItemInput)
		r.addWords(originWords + words)
		return r
	}
	var carried, forKey []int
	var carriedBytes, forKeyBytes int64
	for _, slot := range kit.SlotsOf(v.Kernel, kit.IsItemInput) {
		bytes := v.Stored(args[slot]).Bytes
		switch needed := args[slot].Writes() || plan.Param(item, ir.Argument, slot) != nil; {
		case needed && (args[slot].Dims != nil || carriedBytes+bytes > tuning.carriedBytes):
			r.Fetched = append(r.Fetched, slot)
		case needed:
			carried, carriedBytes = append(carried, slot), carriedBytes+bytes
		case plan.Param(key, ir.Argument, slot) != nil:
			forKey, forKeyBytes = append(forKey, slot), forKeyBytes+bytes
		}
	}
	r.Saved = slices.DeleteFunc(slices.Clone(r.Fetched), func(slot int) bool {
		return !slices.ContainsFunc(args, func(output spec.Arg) bool { return isOutput(output) && v.Stored(output) == v.Stored(args[slot]) })
	})
	// A key that came out differently in two passes would overrun a bin.
	repeatable := !key.Faults && !slices.ContainsFunc(key.Params, func(param *ir.Var) bool {
		return param.Memory || param.Role == ir.Argument && slices.Contains(r.Fetched, param.Slot)
	})
	if r.Stored = !repeatable || ir.Cost(key) > tuning.keyCost || forKeyBytes > words*kit.RegisterBytes; r.Stored {
		r.addWords(words)
	} else {
		carried = append(carried, forKey...)
	}
	for _, slot := range carried {
		r.add(slot, -1, v.Stored(args[slot]).Bytes)
	}
	if r.Fetched != nil || usesIndex(item) || !r.Stored && usesIndex(key) || r.Columns == nil {
		r.add(-1, -1, 0)
	}
	return r
}

func (r *record) add(slot, word int, bytes int64) {
	r.Columns = append(r.Columns, column{len(r.Columns), slot, word, bytes})
}

func (r *record) addWords(words int64) {
	for word := range int(words) {
		r.add(-1, word, kit.RegisterBytes)
	}
}

// HasOrigin reports whether a column holds index().
func (r record) HasOrigin() bool { return slices.ContainsFunc(r.Columns, column.IsOrigin) }

func usesIndex(stage *ir.Func) bool {
	return plan.Param(stage, ir.ItemIndex, plan.AnySlot) != nil || plan.Param(stage, ir.Coord, plan.AnySlot) != nil
}

// bytes is the size of a record whose origin takes so many.
func (r record) bytes(origin int64) (bytes int64) {
	for _, c := range r.Columns {
		if bytes += c.bytes; c.IsOrigin() {
			bytes += origin
		}
	}
	return bytes
}

// registers is how many a record takes, with one for its origin.
func (r record) registers() (count int64) {
	for _, c := range r.Columns {
		count += max((c.bytes+kit.RegisterBytes-1)/kit.RegisterBytes, 1)
	}
	return count
}

func (r record) savedBytes(v *plan.Variant) *formula.Formula {
	var sizes []*formula.Formula
	for _, slot := range r.Saved {
		sizes = append(sizes, v.Bytes(v.Kernel.Args[slot]))
	}
	return plan.Sum(sizes)
}

// In gives ShareEach the inputs among some columns, in a pattern where # is a column's number.
func (r record) In(pattern string) map[int]string {
	patterns := map[int]string{}
	for _, c := range r.Columns {
		if c.Slot >= 0 {
			patterns[c.Slot] = strings.ReplaceAll(pattern, "#", fmt.Sprint(c.Number))
		}
	}
	return patterns
}

// Last is In for the last sweep, in which the body writes the outputs at their place.
func (r record) Last(pattern string) map[int]string {
	patterns := r.In(pattern)
	for _, slot := range r.Fetched {
		patterns[slot] = "@_buf[item%]"
	}
	for _, slot := range r.Saved {
		patterns[slot] = "@_saved[item%]"
	}
	for _, slot := range r.Outputs {
		if patterns[slot] = "@_buf[place%]"; r.Selects {
			patterns[slot] = "@_buf[place]"
		}
	}
	return patterns
}
