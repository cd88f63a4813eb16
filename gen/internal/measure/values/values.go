// Package values converts between elements in memory and how people give and
// read them: text, random numbers and .npy files.
package values

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// An Array is elements of one type, little-endian and in row-major order.
type Array struct {
	Type *ir.Type
	Data []byte
	// Shape is that of the file that the elements came from, if any.
	Shape []int64
}

// Len counts the elements.
func (a Array) Len() int64 { return int64(len(a.Data)) / a.Type.Bytes }

func (a Array) bits(i int64) uint64 {
	var word [8]byte
	copy(word[:], a.Data[i*a.Type.Bytes:][:a.Type.Bytes])
	return binary.LittleEndian.Uint64(word[:])
}

func (a *Array) appendBits(bits uint64) {
	a.Data = binary.LittleEndian.AppendUint64(a.Data, bits)[:int64(len(a.Data))+a.Type.Bytes]
}

// Int returns an element of an integer type.
func (a Array) Int(i int64) int64 {
	if unused := 64 - a.Type.Bits(); a.Type.Kind == ir.Signed {
		return int64(a.bits(i)) << unused >> unused
	}
	return int64(a.bits(i))
}

func (a Array) float(i int64) float64 { return a.Type.Decode(a.bits(i)) }

// Sorted returns the same elements in an order that depends on their values alone.
func (a Array) Sorted() Array {
	if a.Type.IsRecord() {
		return a.sortedRecords()
	}
	all := make([]uint64, a.Len())
	for i := range all {
		all[i] = a.bits(int64(i))
	}
	if slices.Sort(all); a.Type.Kind == ir.Float {
		slices.SortFunc(all, func(x, y uint64) int { return cmp.Compare(a.Type.Decode(x), a.Type.Decode(y)) })
	}
	sorted := Array{Type: a.Type}
	for _, bits := range all {
		sorted.appendBits(bits)
	}
	return sorted
}

func (a *Array) appendFloat(f float64) { a.appendBits(a.Type.Encode(f)) }

// Text formats an element.
func (a Array) Text(i int64) string {
	switch a.Type.Kind {
	case ir.Array, ir.Struct:
		return a.recordText(i)
	case ir.Boolean:
		return strconv.FormatBool(a.bits(i) != 0)
	case ir.Signed:
		return strconv.FormatInt(a.Int(i), 10)
	case ir.Unsigned:
		return strconv.FormatUint(a.bits(i), 10)
	}
	return strconv.FormatFloat(a.float(i), 'g', -1, int(a.Type.Computed().Bits()))
}

// A SyntaxError is text that is no value of its kind, as opposed to one that is too large.
type SyntaxError string

func (e SyntaxError) Error() string { return string(e) }

// Parse reads a list such as 1,2,3. An integer may start with 0x, 0o or 0b.
func Parse(t *ir.Type, list string) (Array, error) {
	a := Array{Type: t}
	if strings.TrimSpace(list) == "" {
		return a, nil
	} else if t.IsRecord() {
		return parseRecords(t, strings.Split(list, ","))
	}
	for text := range strings.SplitSeq(list, ",") {
		text = strings.TrimSpace(text)
		if err := a.appendText(text); err != nil {
			return a, badValue(err, a.Len(), text, t)
		}
	}
	return a, nil
}

// baseOf lets a prefix choose the base, but not a mere leading zero.
func baseOf(integer string) int {
	if strings.ContainsAny(integer, "xXoObB") {
		return 0
	}
	return 10
}

func (a *Array) appendText(text string) error {
	switch width := int(a.Type.Bits()); a.Type.Kind {
	case ir.Struct:
		return a.appendComplex(text)
	case ir.Boolean:
		truth, err := strconv.ParseBool(text)
		var bits uint64
		if truth {
			bits = 1
		}
		a.appendBits(bits)
		return err
	case ir.Signed:
		n, err := strconv.ParseInt(text, baseOf(text), width)
		a.appendBits(uint64(n))
		return err
	case ir.Unsigned:
		digits, negative := strings.CutPrefix(text, "-")
		n, err := strconv.ParseUint(digits, baseOf(text), width)
		if a.appendBits(n); err == nil && negative && n != 0 {
			return strconv.ErrRange
		}
		return err
	default:
		f, err := strconv.ParseFloat(text, int(a.Type.Computed().Bits()))
		a.appendFloat(f)
		if !math.IsInf(f, 0) && math.IsInf(a.float(a.Len()-1), 0) {
			return strconv.ErrRange
		}
		return err
	}
}
