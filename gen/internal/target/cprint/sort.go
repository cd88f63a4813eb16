package cprint

import (
	"fmt"
	"math/bits"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// LongestNetwork is the longest array whose sort is unrolled.
const LongestNetwork = 64

// A Sorter describes one sorting function to its template.
type Sorter struct {
	Name    string
	Pointer string // the type of its parameter
	T       Scalar
	Len     string
	Stride  string // follows an index; empty unless the array is in scratch memory
	Unroll  string // what to put before each loop
	Levels  string // of merging that n elements need, or a few more
	Pairs   bool   // as in ir.Sort
}

// sort calls the function for such an array, and defines it.
func (p *Printer) sort(v *ir.Var, pairs bool) {
	elem, length, array := v.Of, v.Len, p.names.Of(v)
	sorter := Sorter{Stride: " * LANES", Pairs: pairs}
	if v.Memory {
		sorter.Pointer = p.Pointer(v)
	} else {
		elem, length, array = v.Of.Elem, v.Of.Len, array+".at"
		sorter.Pointer, sorter.Stride = p.Type(elem)+" *", ""
		sorter.Unroll = unrollIf(ir.Formula("%s <= %d", length, LongestNetwork))
	}
	sorter.T = p.Generic.Value(elem)
	sorter.Len, sorter.Levels = Formula(length.Formula, SizeMacro), mergeLevels(length)
	sorter.Name = p.global(sorter, "sort_"+sorter.T.Suffix(), "_fn")
	p.definitions[sorter.Name] = p.Sort(sorter)
	p.line("%s(%s);", sorter.Name, array)
}

// mergeLevels stays near the need of a short array whose size is open, since
// compilers unroll even the levels that do nothing, and take seconds over it.
func mergeLevels(length ir.Extent) string {
	most := min(bits.Len64(uint64(length.Max-1)), 40)
	if length.Min == length.Max {
		return fmt.Sprint(most)
	}
	choices := ""
	for level := 3; level < most && 1<<level <= LongestNetwork; level++ {
		choices += fmt.Sprintf("n <= %d ? %d : ", 1<<level, level)
	}
	return fmt.Sprint(choices, most)
}
