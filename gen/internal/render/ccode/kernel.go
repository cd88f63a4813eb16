package ccode

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
	"github.com/kerngen/kerngen/gen/internal/target/dialect"
	"github.com/kerngen/kerngen/gen/internal/target/scope"
)

// A planView is one plan of one variant, in one language.
type planView struct {
	*plan.Plan
	Args   []*argView
	Levels []levelView

	v       *plan.Variant
	d       *dialect.Dialect
	e       *render.Executor
	printer *cprint.Printer
	names   *scope.Names
	entry   entry
}

// A kernelView is what an operation's device template sees. A variable that
// belongs to an argument is its name plus an ending such as _buf; no variable
// of a template's own has an underscore, so the two cannot clash.
type kernelView struct {
	*planView
	Given map[string]any // what callers have passed with With
	Place string
	level int

	patterns map[int]string // see ShareEach
}

// With adds names and values to what a template is Given.
func (k kernelView) With(pairs ...any) kernelView {
	given := map[string]any{}
	maps.Copy(given, k.Given)
	for pair := range slices.Chunk(pairs, 2) {
		given[pair[0].(string)] = pair[1]
	}
	k.Given = given
	return k
}

// Placed gives a template another Place.
func (k kernelView) Placed(place string) kernelView {
	k.Place = place
	return k
}

// An argView is an argument as templates see it.
type argView struct {
	spec.Arg
	cprint.Scalar // of its elements
	Name          string
	Slot          int
	Length        string
	Pointer       string        // its C type, if it is a buffer
	Bins          cprint.Merger // if it is an accum
}

// TimesLength follows a count of items, to make it one of elements.
func (a *argView) TimesLength() string { return times(a.Length) }

func times(factor string) string {
	if factor == "1" {
		return ""
	}
	return " * " + factor
}

// TimesWords follows a count of elements, to make it one of words.
func (a *argView) TimesWords() string {
	return times(fmt.Sprint(a.Type().Bytes / a.Word().Type().Bytes))
}

// Take is a copy of an element. That of an input may lack what the body does not use.
func (a *argView) Take(element string) string {
	if a.Writes() {
		return element
	}
	return a.Used(element)
}

// Put is the statement that stores what the body has left of an element.
func (a *argView) Put(element, value string) string {
	if a.Reads() {
		return a.Update(element, value)
	}
	return element + " = " + a.Store(value) + ";"
}

// Entries counts the elements of an argument that is not per item.
func (a *argView) Entries() string {
	if !a.Slice {
		return a.Length
	}
	return a.Name + "_len" + a.TimesLength()
}

func newKernelView(e *render.Executor, v *plan.Variant, p *plan.Plan, printer *cprint.Printer) kernelView {
	k := kernelView{planView: &planView{Plan: p, v: v, d: printer.Dialect, e: e, printer: printer}, Place: p.Place}
	k.names = scope.New(func(wish string) string { return strings.TrimRight(cprint.Legal(wish+"_"), "_") })
	for _, arg := range v.Kernel.Args {
		k.names.Declare(arg.Name.Text, arg.Name.Text)
	}
	for slot, arg := range v.Kernel.Args {
		view := &argView{
			Scalar: printer.Element(slot, v.Stored(arg)),
			Name:   k.names.Of(arg.Name.Text), Slot: slot, Length: k.Int(plan.Product(arg.Dims)), Arg: arg,
		}
		view.Pointer = k.d.Global + view.Stored() + " *"
		if !arg.Writes() {
			view.Pointer = k.d.Global + "const " + view.Stored() + " *"
		}
		view.Bins = printer.Merger(v.Merge(slot), v.Stored(arg))
		k.Args = append(k.Args, view)
	}
	k.Levels = k.levels()
	return k
}

// Int prints a formula over the sizes and arguments as one operand.
func (k kernelView) Int(value *formula.Formula) string {
	f, cast := value.Fold(k.v.Kernel.FixedSizes()), ""
	if largest, known := f.Fold(k.v.Largest()).Constant(); !known || largest > math.MaxInt32 {
		cast = "(i64)" // the macros are C ints
	}
	text := cprint.Formula(f, func(name string) string {
		if k.v.Kernel.Arg(name) == nil {
			return cast + cprint.SizeMacro(name)
		}
		return "(i64)" + k.names.Of(name) + "_arg"
	})
	if strings.Contains(text, " ") {
		return "(" + text + ")"
	}
	return text
}

// HasRecords reports whether any argument holds some.
func (k kernelView) HasRecords() bool { return slices.ContainsFunc(k.Args, (*argView).IsRecord) }

// Arg returns the argument in a slot.
func (k kernelView) Arg(slot int) *argView { return k.Args[slot] }

// usedWhere lists the arguments of some kind that the body has a use for.
func (k kernelView) usedWhere(kind func(*argView) bool) []*argView {
	return slices.DeleteFunc(slices.Clone(k.Args), func(a *argView) bool {
		return !kind(a) || !a.Writes() && !plan.Uses(k.Program, ir.Argument, a.Slot)
	})
}

// Buffers are the per-item arguments that the template has to move: those that
// the body has a use for, and for which the plan gives no element.
func (k kernelView) Buffers() []*argView {
	return k.usedWhere(func(a *argView) bool { return a.PerItem() && k.Elements[a.Slot] == "" })
}

// PerItem are all the per-item arguments that the body has a use for.
func (k kernelView) PerItem() []*argView { return k.usedWhere((*argView).PerItem) }

// Used returns the arguments in some slots, as far as the body has a use for them.
func (k kernelView) Used(slots []int) []*argView {
	return k.usedWhere(func(a *argView) bool { return slices.Contains(slots, a.Slot) })
}

// UsedBy is Used for one stage.
func (k kernelView) UsedBy(stage *ir.Func, slots []int) []*argView {
	return slices.DeleteFunc(k.Used(slots), func(a *argView) bool { return plan.Param(stage, ir.Argument, a.Slot) == nil })
}

// Inputs are the Buffers that are read.
func (k kernelView) Inputs() []*argView {
	return slices.DeleteFunc(k.Buffers(), func(a *argView) bool { return !a.Reads() })
}

// Outputs are the Buffers that are written.
func (k kernelView) Outputs() []*argView {
	return slices.DeleteFunc(k.Buffers(), func(a *argView) bool { return !a.Writes() })
}

// Axes is how many coordinates the body needs worked out; 0 if it needs none.
func (k kernelView) Axes() int { return k.v.Axes(k.Program.Stages()...) }

// UsesItem reports whether the body, or a fault in it, needs to know which item it has.
func (k kernelView) UsesItem() bool {
	return k.v.Faults() || plan.Uses(k.Program, ir.ItemIndex, plan.AnySlot) || plan.Uses(k.Program, ir.Coord, plan.AnySlot)
}

// Scratches lists the arrays in scratch memory.
func (k kernelView) Scratches() []*argView {
	var views []*argView
	for _, memory := range plan.Scratches(k.Program) {
		views = append(views, &argView{Scalar: k.printer.Generic.Value(memory.Of), Name: k.ArrayName(memory), Length: k.Int(memory.Len.Formula)})
	}
	return views
}

// Pointer is the type of a variable that leads to some memory.
func (k kernelView) Pointer(memory *ir.Var) string { return k.printer.Pointer(memory) }

// ArrayName is that variable, for memory that the plan provides.
func (k kernelView) ArrayName(memory *ir.Var) string {
	if k.names.Of(memory) == "" {
		k.names.Declare(memory, memory.Name)
	}
	return k.names.Of(memory) + "_array"
}

// A windowView is a stencil's window argument, with its extents as C operands.
type windowView struct {
	*argView
	Planes, Rows, Cols string
	Pixel              string // the elements of one item
}

// TimesPixel follows a count of items, to make it one of elements.
func (w windowView) TimesPixel() string { return times(w.Pixel) }

// Windows lists the window arguments.
func (k kernelView) Windows() (views []windowView) {
	for _, w := range k.v.Windows(nil) {
		views = append(views, windowView{k.Arg(w.Slot), k.Int(w.Extents[0]), k.Int(w.Extents[1]), k.Int(w.Extents[2]), k.Int(w.Pixel)})
	}
	return views
}
