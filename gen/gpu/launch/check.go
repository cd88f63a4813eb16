package launch

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

// load checks each argument by itself, and takes its value and its memory.
func (l *launcher) load(elementType string, args []Arg) error {
	if err := l.loadScalars(elementType, args); err != nil {
		return err
	}
	if l.Orders && !l.device.ScratchLimited {
		l.set(atScratchLimit, l.device.Traits.Memory)
	} else {
		l.set(atScratchLimit, l.device.ScratchLimit)
	}
	l.operands = l.operands[:l.buffers]
	for i := range args {
		switch a, p := &args[i], &l.params[i]; {
		case p.Form == Paged:
			if err := l.device.CheckBatch(p.Name, a.batch()); err != nil {
				return err
			}
			l.operands[p.operand].SetBatch(a.batch())
		case p.Form != Scalar:
			if err := l.device.CheckView(p.Name, a.view); err != nil {
				return err
			}
			l.set(atArgs+i, int64(a.view.Len()))
			l.operands[p.operand].SetView(a.view)
		}
	}
	return nil
}

// loadScalars starts a launch with what generated and hand-written kernels take alike.
func (l *launcher) loadScalars(elementType string, args []Arg) error {
	if len(args) != len(l.params) {
		return badArgument("got %d arguments, want %d", len(args), len(l.params))
	}
	l.err = nil
	if elementType != l.elementType {
		l.elementType, l.current = elementType, false
	}
	for i := range args {
		switch a, p := &args[i], &l.params[i]; {
		case p.Form != Scalar:
		case a.class == 0:
			return badArgument("%s is not a value", p.Name)
		case p.inFormula && a.class&huge != 0:
			return badArgument("%s is %d, want at most %d", p.Name, a.bits, math.MaxInt64)
		case p.inFormula:
			l.set(atArgs+i, int64(a.bits))
		}
	}
	if l.asksAligned {
		l.set(atAligned, alignedBuffers(args[len(l.Sizes):]))
	}
	return nil
}

func (l *launcher) set(at int, value int64) {
	if l.values[at] != value {
		l.values[at], l.current = value, false
	}
}

// checkSizes picks the variant, finds the item count and checks every length.
func (l *launcher) checkSizes(args []Arg) error {
	if err := l.chooseVariant(); err != nil {
		return err
	}
	for i, rule := range l.rules {
		if l.eval(rule) == 0 {
			return l.broken(l.Rules[i])
		}
	}
	source, err := l.countItems(args)
	if err != nil {
		return err
	}
	for i := range l.params {
		if form := l.params[i].Form; form == Scalar {
			continue
		} else if err = l.evalLength(i); err == nil && form != Paged {
			err = l.checkLength(i, int64(args[i].view.Len()), source)
		}
		if err != nil {
			return err
		}
	}
	if l.paged {
		return l.checkPages(args, source)
	}
	return nil
}

func (l *launcher) broken(rule Rule) error {
	holds, _ := formula.Parse(rule.Holds) // it has been bound
	var values []string
	for i, p := range l.params {
		if slices.Contains(holds.Names(), p.Name) {
			values = append(values, fmt.Sprintf("%s is %d", p.Name, l.values[atArgs+i]))
		}
	}
	return badArgument("%s, but %s", rule.Says, strings.Join(values, " and "))
}

func (l *launcher) chooseVariant() error {
	sizes := l.values[atArgs:][:len(l.Sizes)]
	for i, size := range l.Sizes {
		switch value := int(sizes[i]); {
		case len(size.Values) > 0 && !slices.Contains(size.Values, value):
			return badArgument("%s is %d, want one of %s", size.Name, value,
				strings.ReplaceAll(strings.Trim(fmt.Sprint(size.Values), "[]"), " ", ", "))
		case len(size.Values) == 0 && (value < size.Min || value > size.Max):
			return badArgument("%s is %d, want %d to %d", size.Name, value, size.Min, size.Max)
		case size.Pow2 && value&(value-1) != 0:
			return badArgument("%s is %d, want a power of two", size.Name, value)
		}
	}
	for l.variant = range l.Variants {
		v := &l.Variants[l.variant]
		fits := v.Type == l.elementType
		for i, size := range v.Sizes {
			fits = fits && (size == 0 || int64(size) == sizes[i])
		}
		if fits {
			l.values[atVariant] = int64(l.variant)
			_, err := l.derivations[l.variant].at(l.values)
			return err
		}
	}
	return badArgument("there is no variant for type %q and sizes %v", l.elementType, slices.Clone(sizes))
}

// The item count comes from an argument, by index, or else one of these.
const (
	fromShape = -1
	fromPages = -2 // each has its own
)

// countItems sets $items and the extents, and says where they come from.
func (l *launcher) countItems(args []Arg) (source int, err error) {
	l.values[atTiles] = 0
	l.setItems(1)
	for axis, e := range l.shape {
		extent := l.eval(e)
		if l.err != nil {
			return 0, l.err
		} else if extent < 0 {
			return 0, badArgument("the extent %s is %d, want at least 0", e.text, extent)
		}
		l.values[atExtents+axis] = extent
	}
	if len(l.shape) > 0 {
		extents := l.values[atExtents:][:maxAxes]
		items, fits := product(extents...)
		if !fits {
			return 0, badArgument("the shape %v overflows 64 bits", slices.Clone(extents[:len(l.shape)]))
		}
		l.values[atItems] = items
		return fromShape, nil
	}
	if source = slices.IndexFunc(l.params, func(p param) bool { return p.Offsets }); source >= 0 {
		return source, l.countRagged(args, source)
	}
	source = fromPages
	for i := range l.params {
		if l.params[i].Form != PerItem {
			continue
		}
		if err := l.evalLength(i); err != nil {
			return 0, err
		}
		elements, length := int64(args[i].view.Len()), l.lengths[i]
		if length == 0 { // says nothing of the count, unless no other does
			l.setItems(0)
			source = i
			continue
		}
		if elements%length != 0 {
			return 0, badArgument("%s has %d elements, want a multiple of %d", l.params[i].Name, elements, length)
		}
		l.setItems(elements / length)
		return i, nil
	}
	return source, nil
}

// setItems sets the count, which without a shape is also the only extent.
func (l *launcher) setItems(items int64) {
	l.values[atItems] = items
	if len(l.shape) == 0 {
		l.values[atExtents] = items
	}
}

func (l *launcher) evalLength(i int) error {
	p := &l.params[i]
	if l.lengths[i] = l.eval(p.length); l.lengths[i] < 0 {
		return badArgument("the length %s of %s is %d, want at least 0", p.length.text, p.Name, l.lengths[i])
	}
	return l.err
}

func (l *launcher) checkLength(i int, elements int64, source int) error {
	p, length := &l.params[i], l.lengths[i]
	switch {
	case p.Form == Fixed && elements != length:
		return badArgument("%s has %d elements, want %d", p.Name, elements, length)
	case p.Form == Fixed && l.Orders && p.Access == Write && length > l.values[atItems]:
		return badArgument("%s selects %d items, but there are only %d", p.Name, length, l.values[atItems])
	case p.Form == Table && !divides(length, elements):
		return badArgument("%s has %d elements, want a multiple of %d", p.Name, elements, length)
	case p.Form == PerItem:
		return l.checkCount(p.Name, elements, l.values[atItems], length, source)
	}
	return nil
}

// checkCount checks that a buffer or a page has length elements for each item.
func (l *launcher) checkCount(name string, elements, items, length int64, source int) error {
	want, fits := product(items, length)
	if fits && elements == want {
		return nil
	}
	from := "the shape [" + strings.Join(l.Shape, ", ") + "]"
	if source != fromShape {
		from = l.params[source].Name
	}
	switch {
	case !fits:
		return badArgument("%s would need %d items of %d elements (as %s), which overflows 64 bits", name, items, length, from)
	case length != 1:
		return badArgument("%s has %d elements, want %d (%d items of %d, as %s)", name, elements, want, items, length, from)
	}
	return badArgument("%s has %d elements, want %d (as %s)", name, elements, want, from)
}

func divides(divisor, n int64) bool { return n == 0 || divisor != 0 && n%divisor == 0 }

// product multiplies numbers that are not negative.
func product(factors ...int64) (result int64, fits bool) {
	result, fits = 1, true
	for _, factor := range factors {
		if factor == 0 {
			return 0, true
		}
		high, low := bits.Mul64(uint64(result), uint64(factor))
		result, fits = int64(low), fits && high == 0 && low <= math.MaxInt64
	}
	return result, fits
}
