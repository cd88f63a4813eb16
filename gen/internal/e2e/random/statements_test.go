package random

import (
	"fmt"
	"slices"
	"strings"
)

// uniqueMark, in a name, stands for the number of its program.
const uniqueMark = "@"

func (w *writer) fresh(stem string) string {
	w.names++
	return fmt.Sprint(stem, w.names)
}

// declare brings a variable into scope. Some have names that C reserves, or that hide another.
func (w *writer) declare(t *goType, blockStart int) string {
	name := w.fresh("v")
	awkward := pick(w.Rand, "local", "half", "class", "i", "n", "fault", "kernel", "double")
	named := func(v variable) bool { return v.name == awkward }
	if w.oneIn(3) && !slices.ContainsFunc(w.scope[blockStart:], named) {
		name = awkward
		for i := range w.scope {
			if named(w.scope[i]) {
				w.scope[i] = variable{name, t, w.scope[i].readOnly}
			}
		}
	}
	w.scope = append(w.scope, variable{name, t, false})
	return name
}

// block makes so many statements, then those of tail, and then uses what they declared.
func (w *writer) block(length, depth int, tail func() *node, given ...variable) *node {
	outer := w.scope
	w.scope = slices.Concat(outer, given)
	b := block()
	for range length {
		b.parts = append(b.parts, w.statement(depth, len(outer)))
	}
	for _, v := range w.scope[len(outer):] {
		b.parts = append(b.parts, text(w.observe(v.name, v.typ)))
	}
	if tail != nil {
		b.parts = append(b.parts, tail())
	}
	w.scope = outer
	return b
}

func (w *writer) inner(depth int, given ...variable) *node {
	return w.block(1+w.IntN(2), depth-1, nil, given...)
}

func (w *writer) observe(value string, t *goType) string {
	if w.digest == "" {
		return "_ = " + value
	}
	switch t.class {
	case array:
		element := w.fresh("e")
		return fmt.Sprintf("for _, %s := range %s {\n%s\n}", element, value, w.observe(element, t.parts[0]))
	case record:
		var fields []string
		for i, field := range t.parts {
			fields = append(fields, w.observe(fmt.Sprint(value, ".f", i), field))
		}
		return strings.Join(fields, "\n")
	case complexNumber:
		return w.observe("real("+value+")", t.parts[0]) + "\n" + w.observe("imag("+value+")", t.parts[0])
	case boolean:
		value = "where(" + value + ", 1, 2)"
	case floating:
		value = fmt.Sprint("bits", t.bits, "(", value, ")")
	}
	return fmt.Sprintf("%[1]s = %[1]s*1000003 + uint64(%s)", w.digest, value)
}

func (w *writer) statement(depth, blockStart int) *node {
	if w.atomics && w.oneIn(10) {
		return w.atomicStatement()
	}
	choice := w.IntN(14)
	if depth <= 0 {
		choice = w.IntN(9)
	}
	switch choice {
	case 0, 1, 2, 3:
		return w.declaration(blockStart)
	case 4, 5, 6, 7:
		return w.assignment()
	case 8:
		return w.jump()
	case 9, 10:
		return w.branch(depth)
	case 11:
		return w.choice(depth)
	}
	return w.loop(depth)
}

func (w *writer) declaration(blockStart int) *node {
	if len(w.functions) > 0 && w.oneIn(3) {
		return w.callStatement(pick(w.Rand, w.functions...), blockStart)
	}
	t := randomType(w.Rand)
	switch w.IntN(8) {
	case 0:
		return text("var " + w.declare(t, blockStart) + " " + t.name)
	case 1:
		value := w.operand(t, 2)
		return text("var "+w.declare(t, blockStart)+" "+t.name+" = %s", value)
	case 2:
		other := randomType(w.Rand)
		first, second := w.expression(other, 1), w.expression(t, 1)
		return text(w.declare(t, blockStart)+", "+w.declare(other, blockStart)+" := swap(%s, %s)", first, second)
	}
	value := w.expression(t, 3)
	return text(w.declare(t, blockStart)+" := %s", value)
}

// callStatement points to places in scope, which may overlap, or else to new variables.
func (w *writer) callStatement(f function, blockStart int) *node {
	before := block()
	var pointees []*node
	for _, t := range f.params[:f.pointers] {
		place, found := w.place(w.writable(), t)
		for tries := 0; found.name != t.name && tries < 6; tries++ {
			place, found = w.place(w.writable(), t)
		}
		if found.name != t.name {
			value, v := w.expression(t, 1), variable{name: w.fresh("v"), typ: t}
			before.parts, w.scope, place = append(before.parts, text(v.name+" := %s", value)), append(w.scope, v), text(v.name)
		}
		place.kind = fixedKind // not every expression has an address
		pointees = append(pointees, place)
	}
	call := w.call(f, 1, pointees...)
	if f.results == nil {
		return text("%s%s", before, call)
	}
	var names []string
	for _, t := range f.results {
		names = append(names, w.declare(t, blockStart))
	}
	return text("%s"+strings.Join(names, ", ")+" := %s", before, call)
}

func (w *writer) writable() variable {
	return pick(w.Rand, slices.DeleteFunc(slices.Clone(w.scope), func(v variable) bool { return v.readOnly })...)
}

func (w *writer) target() (*node, *goType) {
	v := w.writable()
	return w.place(v, pick(w.Rand, v.typ, boolType, pairType))
}

func (w *writer) assignment() *node {
	target, t := w.target()
	switch choice := w.IntN(8); {
	case choice == 0:
		second, other := w.target()
		return text("%s, %s = %s, %s", target, second, w.expression(t, 1), w.expression(other, 1))
	case choice == 1 && t.isNumber():
		return text(pick(w.Rand, "%s++", "%s--"), target)
	case choice == 2 && t.isInteger():
		return text(pick(w.Rand, "%s /= %s", "%s %%= %s"), target, w.divisor(t, 1))
	case choice == 3 && t.isInteger():
		return text(pick(w.Rand, "%s <<= %s", "%s >>= %s"), target, w.shiftCount(1))
	case choice < 6 && t.isInteger():
		return text("%s "+pick(w.Rand, "+", "-", "*", "&", "|", "^", "&^")+"= %s", target, w.operand(t, 2))
	case choice < 4 && (t.class == floating || t.class == complexNumber) && !w.mayFuse:
		update := pick(w.Rand, "%s *= %s", "%s /= %s")
		if t.class == complexNumber {
			update = "%s *= %s" // it divides only through quotient
		}
		return text(update, target, w.expression(t, 2))
	case choice < 6 && (t.class == floating || t.class == complexNumber):
		return text(pick(w.Rand, "%s += %s", "%s -= %s"), target, w.operand(t, 2))
	}
	return text("%s = %s", target, w.operand(t, 3))
}

func (w *writer) jump() *node {
	var jumps []string
	if w.exit != "" {
		jumps = append(jumps, w.exit)
	}
	for _, label := range w.loops {
		jumps = append(jumps, "break", "continue")
		if label != "" {
			jumps = append(jumps, "break "+label, "continue "+label)
		}
	}
	if len(jumps) == 0 {
		return w.assignment()
	}
	return text("if %s {\n"+pick(w.Rand, jumps...)+"\n}", w.expression(boolType, 2))
}

func (w *writer) branch(depth int) *node {
	condition := w.expression(boolType, 2)
	switch w.IntN(4) {
	case 0:
		return text("if %s {\n%s}", condition, w.inner(depth))
	case 1:
		return text("if %s {\n%s} else if %s {\n%s}", condition, w.inner(depth), w.expression(boolType, 2), w.inner(depth))
	case 2:
		v := variable{name: w.fresh("v"), typ: pick(w.Rand, numbers...)}
		return text("if "+v.name+" := %s; "+v.name+" > 2 {\n%s}", w.expression(v.typ, 2), w.inner(depth, v))
	}
	return text("if %s {\n%s} else {\n%s}", condition, w.inner(depth), w.inner(depth))
}

func (w *writer) choice(depth int) *node {
	if w.oneIn(3) {
		return text("switch {\ncase %s:\n%scase %s, %s:\n%s}",
			w.expression(boolType, 1), w.inner(depth), w.expression(boolType, 1), w.expression(boolType, 1), w.inner(depth))
	}
	t := pick(w.Rand, numbers...)
	tag := w.expression(t, 2)
	if t.isInteger() {
		tag = text("%s & 3", tag)
	}
	return text("switch %s {\ncase 0, two:\n%sdefault:\nif %s {\nbreak\n}\n%scase 1, %s:\n%s}",
		tag, w.inner(depth), w.expression(boolType, 1), w.inner(depth), w.expression(t, 1), w.inner(depth))
}

// loop makes one that ends within a few rounds, whatever is taken out of it.
func (w *writer) loop(depth int) *node {
	counter := variable{w.fresh("k"), pick(w.Rand, integers...), true}
	given := []variable{counter}
	header := func(format string, parts ...*node) *node {
		return text(strings.NewReplacer("K", counter.name, "T", counter.typ.name).Replace(format), parts...)
	}
	var head *node
	switch w.IntN(5) {
	case 0:
		head = header("for K := range %s & 3 {", w.expression(counter.typ, 1))
	case 1:
		head = header("for K := T(0); K < three && %s; K++ {", w.expression(boolType, 1))
	case 2:
		head = header("for K := T(5); ; K -= 2 {\nif K < 2 {\nbreak\n}")
	case 3:
		head = header("for K := range T(len([2]int{})) {")
	default:
		t := arrayOf(1+w.IntN(4), pick(w.Rand, scalars...))
		for _, v := range w.scope {
			if v.typ.class == array {
				t = v.typ
			}
		}
		given = []variable{{counter.name, intType, false}, {w.fresh("e"), t.parts[0], false}}
		head = header("for K, "+given[1].name+" := range %s {", w.expression(t, 0))
	}
	label := ""
	if w.oneIn(2) {
		label = w.fresh("loop") + "_" + uniqueMark
	}
	w.loops = append(w.loops, label)
	body := w.inner(depth, given...)
	w.loops = w.loops[:len(w.loops)-1]
	if label != "" && strings.Contains(body.String(), label) {
		return text(label+":\n%s\n%s}", head, body)
	}
	return text("%s\n%s}", head, body)
}

// function declares one that later code may call. It may be a method, and may write through pointers.
func (w *writer) function() *node {
	f := function{name: w.fresh("f") + "_" + uniqueMark, isMethod: w.oneIn(3), pointers: pick(w.Rand, 0, 0, 1, 2)}
	local := &writer{Rand: w.Rand, functions: w.functions, mayPanic: w.mayPanic, mayFuse: w.mayFuse, exit: "return"}
	list := func(stem string, types *[]*goType, count, pointers int) (fields []string) {
		for i := range count {
			v := variable{name: local.fresh(stem), typ: randomType(w.Rand)}
			for len(local.scope) == 0 && f.isMethod && !v.typ.takesMethods() {
				v.typ = randomType(w.Rand)
			}
			if i == 1 && pointers == 2 && w.oneIn(2) {
				_, v.typ = local.place(local.scope[0], pick(w.Rand, local.scope[0].typ, boolType))
			}
			if fields = append(fields, v.name+" "+v.typ.name); i < pointers {
				fields[i], v.name = v.name+" *"+v.typ.name, "(*"+v.name+")"
			}
			*types, local.scope = append(*types, v.typ), append(local.scope, v)
		}
		return fields
	}
	params := list("p", &f.params, max(1+w.IntN(3), f.pointers), f.pointers)
	results := list("r", &f.results, 1+w.IntN(2)-min(f.pointers, 1), 0)
	body := local.block(w.IntN(3), 1, nil)
	last := block()
	for _, v := range local.scope[:f.pointers] {
		place, t := local.place(v, pick(w.Rand, v.typ, boolType))
		last.parts = append(last.parts, text("%s = %s", place, local.expression(t, 2)))
	}
	exit := text("return " + strings.Join(slices.Repeat([]string{"%s"}, len(f.results)), ", "))
	for _, t := range f.results {
		exit.parts = append(exit.parts, local.expression(t, 2))
	}
	head := "func "
	if f.isMethod {
		head, params = "func ("+params[0]+") ", params[1:]
	}
	w.functions = append(w.functions, f)
	return text(head+f.name+"("+strings.Join(params, ", ")+") ("+strings.Join(results, ", ")+") {\n{\n%s}\n%s%s\n}", body, last, exit)
}
