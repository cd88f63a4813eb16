package matmul

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// An operand is one side of some calls of dot. Its outer extent is the one that the output has too.
type operand struct {
	ir.Operand
	Side, Outer string // "left" and "ROWS", or "right" and "COLS"
	ID          string // ends the names of its variables; it is empty for the first of a side
	Level       int    // one whose state has its type
	Matrices    []matrix
	AlongInner  bool // whether neighbours in memory differ in the inner index
	MayLift     bool // whether the code has a place to scale it up
}

// A matrix is an argument as one operand reads it.
type matrix struct {
	Slot   int
	Packed bool // whether two neighbours in a row share a byte
	// Group is G, if the inner extent is written K/G. C knows it as GROUP_ and the slot.
	Group *formula.Formula

	outer      string
	alongInner bool
}

// operands are those of one side.
type operands []*operand

// Slots are those of their matrices.
func (all operands) Slots() (slots []int) {
	for _, o := range all {
		for _, x := range o.Matrices {
			slots = append(slots, x.Slot)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(slots)))
}

// lie reports whether all have one value of AlongInner.
func (all operands) lie(alongInner bool) bool {
	return !slices.ContainsFunc(all, func(o *operand) bool { return o.AlongInner != alongInner })
}

// runs are the lengths that a vector must divide, so that it stays within a row and a group.
func (all operands) runs(outer, inner *formula.Formula) (lengths []*formula.Formula) {
	for _, o := range all {
		lengths = append(lengths, inOrder(o.AlongInner, outer, inner)[1])
		for _, x := range o.Matrices {
			if x.Spreads() {
				lengths = append(lengths, x.Group)
			}
		}
	}
	return lengths
}

// inOrder arranges what belongs to the outer and the inner extent as a matrix's row and column.
func inOrder[T any](alongInner bool, outer, inner T) []T {
	if alongInner {
		return []T{outer, inner}
	}
	return []T{inner, outer}
}

// Name is that of its stage.
func (o *operand) Name() string { return o.Side + o.ID }

// Factor names a variable for one of its values.
func (o *operand) Factor() string { return map[string]string{"left": "a", "right": "b"}[o.Side] + o.ID }

// Vector names how many of its elements a tile loads at once.
func (o *operand) Vector() string {
	if o.Side == "left" {
		return "LEFT_VECTOR"
	}
	return "VECTOR"
}

func (o *operand) patterns(of func(matrix) string) map[int]string {
	patterns := map[int]string{}
	for _, x := range o.Matrices {
		patterns[x.Slot] = of(x)
	}
	return patterns
}

// At gives ShareEach the elements at a place in memory.
func (o *operand) At(outer, inner string) map[int]string {
	return o.patterns(func(x matrix) string { return x.Element(outer, inner) })
}

// In gives it element j of the vectors, as "load vector" leaves them, that a pattern names.
func (o *operand) In(vector string) map[int]string {
	return o.patterns(func(x matrix) string {
		switch {
		case x.Spreads():
			return vector + ".at[0]"
		case x.Packed:
			return vector + ".at[j / 2] >> (j & 1) * 4"
		}
		return vector + ".at[j]"
	})
}

// InPieces is In for a kg_run. Halves of bytes come straight from their words, which saves a shift for each.
func (o *operand) InPieces(run string) map[int]string {
	patterns := o.In(run)
	for _, x := range o.Matrices {
		if x.Packed && !x.Spreads() {
			patterns[x.Slot] = run + ".accesses->at[j / 8] >> (j & 7) * 4"
		}
	}
	return patterns
}

// InWords is In for a kg_run, whose 16-bit elements come straight from their words.
func (o *operand) InWords(run string) map[int]string {
	patterns := o.In(run)
	for _, x := range o.Matrices {
		if !x.Packed && !x.Spreads() {
			patterns[x.Slot] = "kg_element(" + run + ", j)"
		}
	}
	return patterns
}

// PlainOr is At, but with another pattern for the matrices that are Plain.
func (o *operand) PlainOr(pattern, outer, inner string) map[int]string {
	return o.patterns(func(x matrix) string {
		if x.Plain() {
			return pattern
		}
		return x.Element(outer, inner)
	})
}

// Plain reports whether each element of the operand has a place of its own in the matrix.
func (x matrix) Plain() bool { return !x.Packed && x.Group == nil }

// Spreads reports whether one element serves a whole vector.
func (x matrix) Spreads() bool { return x.Group != nil && x.alongInner }

// Index is the C expression for where an element, or the byte that holds it, lies in the matrix.
func (x matrix) Index(outer, inner string) string {
	at, length := x.place(outer, inner), x.place(x.outer, "INNER")[1]
	if x.Packed {
		return fmt.Sprintf("%s * ((%s + 1) >> 1) + (%s >> 1)", at[0], length, at[1])
	}
	return at[0] + " * " + length + " + " + at[1]
}

// Shift is that for how many bits up in its byte a Packed element lies.
func (x matrix) Shift(outer, inner string) string {
	return "(" + x.place(outer, inner)[1] + " & 1) * 4"
}

// Element is the pattern for an element. A Packed one comes in the low bits, below others.
func (x matrix) Element(outer, inner string) string {
	if x.Packed {
		return "@_at[" + x.Index(outer, inner) + "] >> " + x.Shift(outer, inner)
	}
	return "@_at[" + x.Index(outer, inner) + "]"
}

// place gives the row and the column in C.
func (x matrix) place(outer, inner string) []string {
	if x.Group != nil {
		inner = fmt.Sprintf("(i64)((u64)%s / GROUP_%d)", inner, x.Slot)
	}
	return inOrder(x.alongInner, outer, inner)
}

// twinIndex is Index in the twin, where it counts halves of bytes if the matrix is Packed.
func (x matrix) twinIndex(perItem bool) string {
	outer, outers, inner, inners := "mTmp", "rowsTmp", "kTmp", "innerTmp"
	if x.outer == "COLS" {
		outer, outers = "nTmp", "colsTmp"
	}
	if x.Group != nil {
		inner, inners = fmt.Sprintf("(kTmp/group%dTmp)", x.Slot), fmt.Sprintf("(innerTmp/group%dTmp)", x.Slot)
	}
	at, extents := inOrder(x.alongInner, outer, inner), inOrder(x.alongInner, outers, inners)
	if perItem {
		at[0] = "(batchTmp*" + extents[0] + "+" + at[0] + ")"
	}
	if x.Packed {
		extents[1] = "((" + extents[1] + "+1)&^1)"
	}
	return at[0] + "*" + extents[1] + "+" + at[1]
}

// id ends the names of the variables of operand or dot number n.
func id(n int) string { return strings.TrimPrefix(fmt.Sprint(n), "0") }
