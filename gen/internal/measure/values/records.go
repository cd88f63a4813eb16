package values

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// Column returns one scalar member of all elements.
func (a Array) Column(c ir.Column) Array {
	if a.Type.IsScalar() {
		return a
	}
	column := Array{Type: c.Type, Data: make([]byte, 0, a.Len()*int64(len(c.Offsets))*c.Type.Bytes)}
	a.eachOf(c, func(scalar []byte) { column.Data = append(column.Data, scalar...) })
	return column
}

// SetColumn undoes Column.
func (a Array) SetColumn(c ir.Column, column Array) {
	rest := column.Data
	a.eachOf(c, func(scalar []byte) { rest = rest[copy(scalar, rest):] })
}

func (a Array) eachOf(c ir.Column, visit func(scalar []byte)) {
	for element := range slices.Chunk(a.Data, int(a.Type.Bytes)) {
		for _, offset := range c.Offsets {
			visit(element[offset:][:c.Type.Bytes])
		}
	}
}

// Only returns a copy that has zeros for padding, and for each scalar that fails a test.
func (a Array) Only(keep func(*ir.Type) bool) Array {
	kept := Zeros(a.Type, a.Len())
	for _, c := range a.Type.Columns() {
		if keep(c.Type) {
			kept.SetColumn(c, a.Column(c))
		}
	}
	return kept
}

// Element returns the bytes of one.
func (a Array) Element(i int64) []byte { return a.Data[i*a.Type.Bytes:][:a.Type.Bytes] }

// sortedRecords goes by the integers first, since floats may differ a little between two runs.
func (a Array) sortedRecords() Array {
	exact := a.Only(func(t *ir.Type) bool { return t.Kind != ir.Float })
	floats := slices.DeleteFunc(a.Type.Columns(), func(c ir.Column) bool { return c.Type.Kind != ir.Float })
	order := make([]int64, a.Len())
	for i := range order {
		order[i] = int64(i)
	}
	slices.SortStableFunc(order, func(i, j int64) int {
		sign := bytes.Compare(exact.Element(i), exact.Element(j))
		for _, c := range floats {
			for _, offset := range c.Offsets {
				if sign == 0 {
					sign = cmp.Compare(Array{Type: c.Type, Data: a.Element(i)[offset:]}.float(0), Array{Type: c.Type, Data: a.Element(j)[offset:]}.float(0))
				}
			}
		}
		return sign
	})
	sorted := Array{Type: a.Type}
	for _, i := range order {
		sorted.Data = append(sorted.Data, a.Element(i)...)
	}
	return sorted
}

// eachPart visits the fields or the elements of a record, but for blank fields.
func eachPart(t *ir.Type, record []byte, visit func(part Array)) {
	for i := range max(len(t.Fields), int(t.Len.Max)) {
		if part, offset := t.Part(i); t.Kind == ir.Array || !t.Fields[i].Blank {
			visit(Array{Type: part, Data: record[offset:][:part.Bytes]})
		}
	}
}

// recordText is as package fmt has it.
func (a Array) recordText(i int64) string {
	var parts []string
	eachPart(a.Type, a.Element(i), func(part Array) { parts = append(parts, part.Text(0)) })
	switch {
	case a.Type.IsComplex() && strings.ContainsAny(parts[1][:1], "+-"):
		return "(" + parts[0] + parts[1] + "i)"
	case a.Type.IsComplex():
		return "(" + parts[0] + "+" + parts[1] + "i)"
	case a.Type.Kind == ir.Array:
		return "[" + strings.Join(parts, " ") + "]"
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// numbersOf lists the scalars and the complex numbers of one element, in the order of memory.
func (a Array) numbersOf() (numbers []Array) {
	if a.Type.IsScalar() || a.Type.IsComplex() {
		return []Array{a}
	}
	eachPart(a.Type, a.Data, func(part Array) { numbers = append(numbers, part.numbersOf()...) })
	return numbers
}

// parseRecords takes the numbers of one after those of another. Brackets around them are for the reader alone.
func parseRecords(t *ir.Type, texts []string) (Array, error) {
	a, next := Array{Type: t}, Zeros(t, 1)
	numbers := next.numbersOf()
	if len(texts)%len(numbers) != 0 {
		return a, SyntaxError(fmt.Sprintf("an element has %d values, and %d is no multiple of that", len(numbers), len(texts)))
	}
	for i, text := range texts {
		number, text := numbers[i%len(numbers)], strings.Trim(text, " \t{}[]")
		parsed := Array{Type: number.Type}
		if err := parsed.appendText(text); err != nil {
			return a, badValue(err, int64(i+1), text, number.Type)
		}
		if copy(number.Data, parsed.Data); (i+1)%len(numbers) == 0 {
			a.Data = append(a.Data, next.Data...)
		}
	}
	return a, nil
}

func badValue(err error, nth int64, text string, t *ir.Type) error {
	if errors.Is(err, strconv.ErrRange) {
		return fmt.Errorf("%s does not fit %s", text, t.Name)
	}
	return SyntaxError(fmt.Sprintf("value %d, %q, is no %s", nth, text, t.Name))
}

func (a *Array) appendComplex(text string) error {
	z, err := strconv.ParseComplex(text, int(a.Type.Bits()))
	parts := Array{Type: a.Type.Fields[0].Type, Data: a.Data}
	parts.appendFloat(real(z))
	parts.appendFloat(imag(z))
	a.Data = parts.Data
	return err
}
