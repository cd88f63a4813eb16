package random

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

type variable struct {
	name     string
	typ      *goType
	readOnly bool
}

type function struct {
	name            string
	params, results []*goType
	isMethod        bool // of the first parameter
	pointers        int  // how many of the first parameters are pointers to their types
}

// A writer makes one program. No expression of its making is constant, so the
// compiler has no overflow to refuse.
type writer struct {
	*rand.Rand
	scope     []variable
	functions []function
	digest    string // the variable that takes in what a block has computed, if any
	mayPanic  bool
	mayFuse   bool     // so each product must be rounded by a conversion
	exit      string   // the statement that leaves early, if any
	loops     []string // the labels of the loops around
	atomics   bool     // whether it may make atomic calls
	indexing  bool     // an index within an index is constant, so that they end
	names     int
}

func (w *writer) oneIn(n int) bool { return w.IntN(n) == 0 }
func (w *writer) risks() bool      { return w.mayPanic && w.oneIn(12) }

func typed(t *goType, format string, parts ...*node) *node { return &node{t.name, format, parts} }

func (w *writer) expression(t *goType, depth int) *node {
	if depth <= 0 || w.oneIn(7) {
		return w.leaf(t)
	}
	if depth--; w.atomics && t.class < array && w.oneIn(8) {
		return w.atomicCall(t, depth)
	}
	switch w.IntN(12) {
	case 0:
		return typed(t, "where(%s, %s, %s)", w.expression(boolType, depth), w.expression(t, depth), w.operand(t, depth))
	case 1, 2:
		for _, f := range w.functions {
			// Go leaves open whether the rest of an expression sees what a call in it writes.
			if f.pointers == 0 && len(f.results) == 1 && f.results[0].name == t.name {
				return w.call(f, depth)
			}
		}
	case 3:
		if t.class < array && w.oneIn(2) {
			whole := arrayOf(2+w.IntN(2), t)
			return typed(t, "%s[%s]", w.expression(whole, min(depth, 1)), w.index(whole.length))
		}
	case 4:
		if entry, found := w.place(pick(w.Rand, tables...), t); found.name == t.name {
			return entry
		}
	}
	switch t.class {
	case boolean:
		return w.condition(depth)
	case signed, unsigned:
		return w.integer(t, depth)
	case floating:
		return w.float(t, depth)
	case complexNumber:
		return w.complex(t, depth)
	case array:
		if t.parts[0].isNumber() && w.oneIn(3) {
			return typed(t, "sorted(%s)", w.expression(t, depth))
		}
	}
	return w.composite(t, depth)
}

// operand may be a constant, so it must stand beside an expression.
func (w *writer) operand(t *goType, depth int) *node {
	if t.class < array && w.oneIn(3) {
		return text(literal(w.Rand, t))
	}
	return w.expression(t, depth)
}

func (w *writer) leaf(t *goType) *node {
	for range 6 {
		if place, found := w.place(pick(w.Rand, w.scope...), t); found.name == t.name {
			return place
		}
	}
	if t.class >= array {
		return w.composite(t, 0)
	}
	place, found := w.place(pick(w.Rand, w.scope...), t)
	return convert(place, found, t)
}

// place goes down into v until it meets the wanted type or a scalar.
func (w *writer) place(v variable, want *goType) (*node, *goType) {
	n, t := typed(v.typ, v.name), v.typ
	for t.name != want.name && t.class >= array {
		if i := w.IntN(len(t.parts)); t.class == record {
			n, t = typed(t.parts[i], "%s.f"+fmt.Sprint(i), n), t.parts[i]
		} else {
			n, t = typed(t.parts[0], "%s[%s]", n, w.index(t.length)), t.parts[0]
		}
	}
	return n, t
}

func (w *writer) index(length int) *node {
	if w.indexing || !w.oneIn(3) {
		return text(fmt.Sprint(w.IntN(length)))
	}
	w.indexing = true
	defer func() { w.indexing = false }()
	if w.risks() {
		return text("%s %% 4", w.leaf(pick(w.Rand, integers...)))
	}
	return text("%s %% "+fmt.Sprint(length), w.leaf(pick(w.Rand, uint8Type, uint32Type, uint64Type)))
}

func convert(n *node, from, to *goType) *node {
	switch {
	case from.name == to.name:
		return n
	case from.class == complexNumber && to.class != complexNumber:
		part := from.parts[0]
		return convert(typed(part, []string{"real(%s)", "imag(%s)"}[len(n.String())%2], n), part, to)
	case to.class == complexNumber && from.class != complexNumber:
		return typed(to, "complex(%s, -1)", convert(n, from, to.parts[0]))
	case to.class == boolean:
		return typed(to, "(%s > 1)", n)
	case from.class == boolean:
		return typed(to, "where["+to.name+"](%s, 3, 0)", n)
	case from.class == floating && to.isInteger():
		return typed(to, "saturate["+to.name+"](%s)", n)
	}
	return typed(to, to.name+"(%s)", n)
}

func (w *writer) converted(t *goType, depth int) *node {
	from := pick(w.Rand, scalars...)
	return convert(w.expression(from, depth), from, t)
}

func (w *writer) binary(result *goType, operator string, operands *goType, depth int) *node {
	sides := []*node{w.expression(operands, depth), w.operand(operands, depth)}
	if w.oneIn(8) {
		sides[1] = sides[0]
	}
	if w.oneIn(3) {
		slices.Reverse(sides)
	}
	if operator == "/" && operands.class == complexNumber {
		return typed(result, "quotient(%s, %s)", sides...)
	}
	return typed(result, "(%s "+operator+" %s)", sides...)
}

func (w *writer) condition(depth int) *node {
	switch w.IntN(8) {
	case 0:
		return typed(boolType, "!%s", w.expression(boolType, depth))
	case 1, 2:
		return w.binary(boolType, pick(w.Rand, "&&", "||"), boolType, depth)
	case 3:
		return w.binary(boolType, pick(w.Rand, "==", "!="), randomType(w.Rand), min(depth, 1))
	case 4:
		return typed(boolType, "isnan(%s)", w.expression(pick(w.Rand, floats...), depth))
	}
	return w.binary(boolType, pick(w.Rand, "<", "<=", ">", ">=", "==", "!="), pick(w.Rand, numbers...), depth)
}

func (w *writer) ordering(t *goType, depth int) *node {
	switch w.IntN(5) {
	case 0:
		return typed(t, "abs(%s)", w.expression(t, depth))
	case 1:
		return typed(t, "(- %s)", w.expression(t, depth))
	case 2:
		return typed(t, pick(w.Rand, "clamp", "min", "max")+"(%s, %s, %s)", w.expression(t, depth), w.operand(t, 0), w.operand(t, 0))
	}
	return typed(t, pick(w.Rand, "min", "max")+"(%s, %s)", w.expression(t, depth), w.operand(t, depth))
}

func (w *writer) integer(t *goType, depth int) *node {
	switch w.IntN(12) {
	case 0, 1:
		return w.converted(t, depth)
	case 2, 3:
		return w.ordering(t, depth)
	case 4:
		return typed(t, "(%s "+pick(w.Rand, "/", "%%")+" %s)", w.expression(t, depth), w.divisor(t, depth))
	case 5:
		return typed(t, "(%s "+pick(w.Rand, "<<", ">>")+" %s)", w.expression(t, depth), w.shiftCount(depth))
	case 6:
		switch w.IntN(4) {
		case 0:
			return typed(t, "(^%s)", w.expression(t, depth))
		case 1:
			from := pick(w.Rand, floats...)
			return typed(t, t.name+"(bits"+fmt.Sprint(from.bits)+"(%s))", w.expression(from, depth))
		}
		count := pick(w.Rand, "onesCount", "leadingZeros", "trailingZeros")
		return typed(t, t.name+"("+count+"(%s))", w.expression(pick(w.Rand, integers...), depth))
	}
	return w.binary(t, pick(w.Rand, "+", "+", "-", "-", "*", "*", "&", "|", "^", "&^"), t, depth)
}

func (w *writer) divisor(t *goType, depth int) *node {
	if constant := literal(w.Rand, t); constant != "0" && w.oneIn(2) {
		return text(constant)
	}
	if w.risks() {
		return w.expression(t, depth)
	}
	return text("(%s | 1)", w.expression(t, depth))
}

func (w *writer) shiftCount(depth int) *node {
	if w.oneIn(2) {
		return text(fmt.Sprint(pick(w.Rand, w.IntN(8), w.IntN(70))))
	}
	t := pick(w.Rand, integers...)
	if w.risks() || t.class == unsigned && w.oneIn(3) {
		return w.expression(t, depth)
	}
	return text(pick(w.Rand, "(%s & 7)", "(%s & 31)", "(%s & 127)"), w.expression(t, depth))
}

func (w *writer) float(t *goType, depth int) *node {
	switch w.IntN(12) {
	case 0, 1:
		return w.converted(t, depth)
	case 2, 3:
		return w.ordering(t, depth)
	case 4, 5:
		if t.bits == 32 && w.oneIn(3) {
			return typed(t, pick(w.Rand, "toFloat16", "toBFloat16", "toTFloat32")+"(%s)", w.expression(t, depth))
		}
		return typed(t, pick(w.Rand, "sqrt", "floor", "ceil", "round", "trunc")+"(%s)", w.expression(t, depth))
	case 6:
		switch w.IntN(4) {
		case 0:
			return typed(t, "inf["+t.name+"]()")
		case 1:
			return typed(t, t.name+"frombits(%s)", w.expression(map[int]*goType{32: uint32Type, 64: uint64Type}[t.bits], depth))
		}
		return typed(t, "fma(%s, %s, %s)", w.expression(t, depth), w.operand(t, depth), w.operand(t, 0))
	case 7, 8:
		// A compiler may make a product of a quotient, too.
		product := w.binary(t, pick(w.Rand, "*", "*", "/"), t, depth)
		if w.mayFuse {
			product.format = t.name + product.format
		}
		return product
	}
	return w.binary(t, pick(w.Rand, "+", "-"), t, depth)
}

// complex multiplies and divides only under math: exact, as no conversion can round the products inside.
func (w *writer) complex(t *goType, depth int) *node {
	switch choice := w.IntN(8); {
	case choice == 0:
		return w.converted(t, depth)
	case choice == 1:
		return typed(t, "(- %s)", w.expression(t, depth))
	case choice < 4:
		return typed(t, "complex(%s, %s)", w.expression(t.parts[0], depth), w.operand(t.parts[0], depth))
	case choice < 7 && !w.mayFuse:
		return w.binary(t, pick(w.Rand, "*", "/"), t, depth)
	}
	return w.binary(t, pick(w.Rand, "+", "-"), t, depth)
}

func (w *writer) composite(t *goType, depth int) *node {
	keyed := w.oneIn(3)
	var slots []string
	var values []*node
	for i := range max(t.length, len(t.parts)) {
		slot := "%s"
		if keyed {
			if w.oneIn(3) {
				continue
			}
			slot = fmt.Sprint(map[class]string{record: "f"}[t.class], i) + ": %s"
		}
		slots, values = append(slots, slot), append(values, w.operand(t.parts[i%len(t.parts)], depth-1))
	}
	return typed(t, "("+t.name+"{"+strings.Join(slots, ", ")+"})", values...)
}

// call takes the operands of the pointer parameters.
func (w *writer) call(f function, depth int, operands ...*node) *node {
	for _, t := range f.params[len(operands):] {
		if f.isMethod && len(operands) == 0 {
			operands = append(operands, w.expression(t, min(depth, 1)))
		} else {
			operands = append(operands, w.operand(t, min(depth, 1)))
		}
	}
	slots := slices.Concat(slices.Repeat([]string{"&%s"}, f.pointers), slices.Repeat([]string{"%s"}, len(f.params)-f.pointers))
	call := text(f.name+"("+strings.Join(slots, ", ")+")", operands...)
	if f.isMethod {
		call.format = "(%s)." + f.name + "(" + strings.Join(slots[1:], ", ") + ")"
	}
	if len(f.results) == 1 && f.pointers == 0 {
		call.kind = f.results[0].name
	}
	return call
}
