package launch

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

// A Cause is why Go would panic. What a kernel reports is its site times four, plus its cause; zero means no fault.
type Cause uint32

// The common causes.
const (
	BadIndex      Cause = 1
	ZeroDivisor   Cause = 2
	NegativeShift Cause = 3
)

// BadOffsets has no site.
const BadOffsets Cause = 4

// The other causes lie above any site.
const (
	// BadUnsignedIndex has an index that may not fit an int64.
	BadUnsignedIndex Cause = 1<<(siteBits+causeBits) | BadIndex
	// Overflow is for a quotient of package bits that does not fit.
	Overflow Cause = 1 << 31
)

// A panic has its bit, and the number of its text above the site.
const (
	panicked  Cause = 1 << 30
	causeBits       = 2
	siteBits        = 18
	siteMask  Cause = (1<<siteBits - 1) << causeBits
	// MaxPanics is how many different texts a kernel can panic with.
	MaxPanics = 1 << 10
)

// Panic is the cause for one of a kernel's Panics.
func Panic(text int) Cause { return panicked | Cause(text)<<(siteBits+causeBits) }

// PanicText undoes Panic.
func (cause Cause) PanicText() (text int, isPanic bool) {
	return int(cause>>(siteBits+causeBits)) % MaxPanics, cause&panicked != 0
}

// A Fault is what a twin reports where Go would panic.
type Fault struct{ stored driver.Fault }

// At returns a fault with this cause at a site, and of no item.
func (cause Cause) At(site int) *Fault {
	return &Fault{driver.Fault{Code: uint32(site)<<causeBits | uint32(cause), Item: -1}}
}

// Index adds the operands of a bad index.
func (f *Fault) Index(index, length uint64) *Fault {
	f.stored.Index, f.stored.Length = int64(index), int64(length)
	return f
}

// In adds the item.
func (f *Fault) In(item int) *Fault {
	f.stored.Item = int64(item)
	return f
}

// place is where a site is, for a message.
func (k *Kernel) place(site int) string {
	return cmp.Or(k.Places[site], fmt.Sprintf("%s:%d", k.Spec, k.line(site)))
}

// line is that of a site or, if the kernel has no such site, its own.
func (k *Kernel) line(site int) int {
	if site >= len(k.Lines) {
		site = 0
	}
	return k.Lines[site]
}

var causeTexts = map[Cause]string{
	BadIndex: "index out of range", BadUnsignedIndex: "index out of range", ZeroDivisor: "integer divide by zero",
	NegativeShift: "negative shift amount", Overflow: "integer overflow",
}

// report is the error for a fault that the kernel stored.
func (k *Kernel) report(f driver.Fault) error {
	site, cause := int(Cause(f.Code)&siteMask>>causeBits), Cause(f.Code)&^siteMask
	e := &gpu.FaultError{Kernel: k.Name, File: k.Spec, Cause: causeTexts[cause], Item: int(f.Item), Page: -1}
	switch text, isPanic := cause.PanicText(); {
	case Cause(f.Code) == BadOffsets:
		site, e.Cause = 0, "offsets are negative, fall, or pass the end of a buffer"
	case isPanic && text < len(k.Panics):
		e.Cause = "panic: " + k.Panics[text]
	case cause == BadIndex || cause == BadUnsignedIndex:
		e.Index, e.Length, e.Unsigned = int(f.Index), int(f.Length), cause == BadUnsignedIndex
	}
	if slices.ContainsFunc(k.Params, func(p Param) bool { return p.Form == Paged }) {
		e.Page = int(f.Page)
	}
	e.Line = k.line(site)
	if place := k.Places[site]; place != "" {
		file, column, _ := strings.Cut(place, fmt.Sprint(":", e.Line, ":"))
		e.File = file
		e.Column, _ = strconv.Atoi(column) // the generator has written it
	}
	return e
}
