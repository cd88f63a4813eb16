package launch

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu"
)

// A Fault is what a kernel reports where Go would panic: its site
// times four, plus one of the causes below. Zero means no fault.
type Fault uint32

// The causes of a fault.
const (
	BadIndex      Fault = 1
	ZeroDivisor   Fault = 2
	NegativeShift Fault = 3
)

// BadOffsets is a whole fault, which has no site.
const BadOffsets Fault = 4

// Overflow is the cause for a quotient of package bits that does not fit. It lies above any site.
const Overflow Fault = 1 << 31

// A panic has its bit, and the number of its text above the site.
const (
	panicked  Fault = 1 << 30
	causeBits       = 2
	siteBits        = 18
	// MaxPanics is how many different texts a kernel can panic with.
	MaxPanics = 1 << 10
)

// Panic is the cause for one of a kernel's Panics.
func Panic(text int) Fault { return panicked | Fault(text)<<(siteBits+causeBits) }

// PanicText undoes Panic.
func (cause Fault) PanicText() (text int, isPanic bool) {
	return int(cause>>(siteBits+causeBits)) % MaxPanics, cause&panicked != 0
}

// At returns the fault with this cause at a site.
func (cause Fault) At(site int) Fault { return Fault(site)<<causeBits | cause }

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

var faultTexts = [...]string{
	0: "fault", BadIndex: "index out of range", ZeroDivisor: "integer divide by zero", NegativeShift: "negative shift amount",
}

// report is the error for a fault that the kernel stored.
func (k *Kernel) report(code uint32) error {
	f := Fault(code)
	site, cause := int(f&^Overflow>>causeBits), faultTexts[f%(1<<causeBits)]
	switch text, isPanic := f.PanicText(); {
	case f == BadOffsets:
		site, cause = 0, "offsets are negative, fall, or pass the end of a buffer"
	case f&Overflow != 0:
		cause = "integer overflow"
	case isPanic && text < len(k.Panics):
		site, cause = site%(1<<siteBits), "panic: "+k.Panics[text]
	}
	e := &gpu.FaultError{Kernel: k.Name, File: k.Spec, Line: k.line(site), Cause: cause}
	if place := k.Places[site]; place != "" {
		file, column, _ := strings.Cut(place, fmt.Sprint(":", e.Line, ":"))
		e.File = file
		e.Column, _ = strconv.Atoi(column) // the generator has written it
	}
	return e
}
