package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/cprint"
	"github.com/kerngen/kerngen/gen/internal/dialect"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/scope"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

// A kernelView is what an operation's device template sees. A variable that
// belongs to an argument is its name plus an ending such as _buf; no variable
// of a template's own has an underscore, so the two cannot clash.
type kernelView struct {
	*plan.Plan
	Args []*argView

	v       *plan.Variant
	d       *dialect.Dialect
	printer *cprint.Printer
	names   *scope.Names
}

// An argView is an argument as templates see it.
type argView struct {
	Name                   string
	Slot                   int
	Stored, Suffix, Length string
	Pointer                string // its C type, if it is a buffer

	arg    spec.Arg
	stored *ir.Type
}

func newKernelView(v *plan.Variant, p *plan.Plan, d *dialect.Dialect, printer *cprint.Printer) *kernelView {
	k := &kernelView{Plan: p, v: v, d: d, printer: printer}
	k.names = scope.New(func(wish string) string { return strings.TrimRight(cprint.Legal(wish+"_"), "_") })
	for slot, arg := range v.Kernel.Args {
		k.names.Declare(slot, arg.Name.Text)
	}
	for slot, arg := range v.Kernel.Args {
		stored := v.Stored(arg)
		view := &argView{
			Name: k.names.Of(slot), Slot: slot, arg: arg, stored: stored,
			Stored: cprint.Stored(stored), Suffix: cprint.Suffix(stored), Length: k.constant(v.Length(arg).String()),
		}
		view.Pointer = d.Global + view.Stored + " *"
		if !arg.Writes() {
			view.Pointer = d.Global + "const " + view.Stored + " *"
		}
		k.Args = append(k.Args, view)
	}
	return k
}

// constant prints a formula over the sizes and arguments as one operand.
func (k *kernelView) constant(formula string) string {
	f := ir.Formula("%s", formula)
	text := f.Format(func(name string) string {
		switch {
		case !slices.Contains(f.Names(), name):
			return "KG_" + strings.ToUpper(name)
		case k.v.Kernel.Size(name) != nil:
			return cprint.SizeMacro(name)
		}
		slot := slices.IndexFunc(k.v.Kernel.Args, func(arg spec.Arg) bool { return arg.Name.Text == name })
		return "(i64)" + k.names.Of(slot) + "_arg"
	})
	if strings.Contains(text, " ") {
		return "(" + text + ")"
	}
	return text
}

// Arg returns the argument in a slot.
func (k *kernelView) Arg(slot int) *argView { return k.Args[slot] }

func (k *kernelView) argsWhere(keep func(*argView) bool) []*argView {
	return slices.DeleteFunc(slices.Clone(k.Args), func(a *argView) bool { return !keep(a) })
}

func (k *kernelView) isUsed(a *argView) bool {
	return a.arg.Writes() || plan.Uses(k.Program, ir.Argument, a.Slot)
}

// Buffers are the per-item arguments that the template has to move: those that
// the body has a use for, and for which the plan gives no element.
func (k *kernelView) Buffers() []*argView {
	return k.argsWhere(func(a *argView) bool { return a.arg.PerItem() && k.isUsed(a) && k.Elements[a.Slot] == "" })
}

// Used returns the arguments in some slots, as far as the body has a use for them.
func (k *kernelView) Used(slots []int) []*argView {
	return k.argsWhere(func(a *argView) bool { return slices.Contains(slots, a.Slot) && k.isUsed(a) })
}

// UsedBy is Used for one stage.
func (k *kernelView) UsedBy(stage *ir.Func, slots []int) []*argView {
	return slices.DeleteFunc(k.Used(slots), func(a *argView) bool { return plan.Param(stage, ir.Argument, a.Slot) == nil })
}

// Int prints a formula over the open sizes as one operand.
func (k *kernelView) Int(f *formula.Formula) string { return k.constant(f.String()) }

// MultiplyAdd is the statement that adds a product to a sum in dot.
func (k *kernelView) MultiplyAdd(sum, a, b string) string {
	return fmt.Sprintf("%s = %s(%[1]s, %[3]s, %s);", sum, k.printer.FuncName(k.Program.MultiplyAdd), a, b)
}

// PerItem reports whether each item has its own part of the buffer.
func (a *argView) PerItem() bool { return a.arg.PerItem() }

// Reads reports whether the body sees what the buffer held.
func (a *argView) Reads() bool { return a.arg.Reads() }

// Writes reports whether the buffer may change.
func (a *argView) Writes() bool { return a.arg.Writes() }

// Entries counts the elements of an argument that is not per item.
func (a *argView) Entries() string {
	if !a.arg.Slice {
		return a.Length
	}
	return strings.TrimSuffix(a.Name+"_len * "+a.Length, " * 1")
}

// Inputs are the Buffers that are read.
func (k *kernelView) Inputs() []*argView {
	return slices.DeleteFunc(k.Buffers(), func(a *argView) bool { return !a.arg.Reads() })
}

// Outputs are the Buffers that are written.
func (k *kernelView) Outputs() []*argView {
	return slices.DeleteFunc(k.Buffers(), func(a *argView) bool { return !a.arg.Writes() })
}

// Axes is how many coordinates the body needs worked out; 0 if it needs none.
func (k *kernelView) Axes() int { return axes(k.v, k.Program.Stages()...) }

func axes(v *plan.Variant, stages ...*ir.Func) int {
	if len(v.Kernel.Shape) < 2 || !slices.ContainsFunc(stages, func(f *ir.Func) bool { return plan.Param(f, ir.Coord, plan.AnySlot) != nil }) {
		return 0
	}
	return len(v.Kernel.Shape)
}

// UsesItem reports whether the body needs to know which item it has.
func (k *kernelView) UsesItem() bool { return usesItem(k.Program) }

func usesItem(program *ir.Program) bool {
	return plan.Uses(program, ir.ItemIndex, plan.AnySlot) || plan.Uses(program, ir.Coord, plan.AnySlot)
}

// Scratches lists the arrays in scratch memory.
func (k *kernelView) Scratches() []*argView {
	var views []*argView
	for _, memory := range plan.Scratches(k.Program) {
		views = append(views, &argView{Name: k.scratchName(memory), Stored: cprint.Stored(memory.Of), Length: k.constant(memory.Len.String())})
	}
	return views
}

func (k *kernelView) scratchName(memory *ir.Var) string {
	if k.names.Of(memory) == "" {
		k.names.Declare(memory, memory.Name)
	}
	return k.names.Of(memory) + "_array"
}

type pointer struct{ Type, Name string }

// An entry is the head of one pass's function.
type entry struct {
	Name, Block string
	Params      []string
	Pointers    []pointer // on OpenCL, to be made from a buffer and an offset
	Known       []plan.Named
}

// Entry describes a pass's function, with its parameters as package launch lays them down.
func (k *kernelView) Entry(name string) entry {
	pass := k.Passes[slices.IndexFunc(k.Passes, func(p plan.Pass) bool { return p.Name == name })]
	e := entry{Name: pass.Entry, Block: strings.ReplaceAll(pass.Block.String(), "$", "")}
	if _, known := pass.Block.Constant(); known && slices.ContainsFunc(k.Constants, func(c plan.Named) bool {
		return c.Name == "BLOCK" && c.Value.String() == e.Block
	}) {
		e.Block = "BLOCK"
	}
	addPointer := func(cType, name string) {
		if k.d.CUDA {
			e.Params = append(e.Params, cType+name)
			return
		}
		memory := "__global char *"
		if bare, restricted := strings.CutPrefix(name, k.d.Restrict+" "); restricted {
			name, memory = bare, "__global const char *restrict "
		}
		e.Params = append(e.Params, fmt.Sprintf("%s%s_memory, i64 %[2]s_offset", memory, name))
		e.Pointers = append(e.Pointers, pointer{cType, name})
	}
	for _, a := range k.Args {
		switch {
		case a.arg.Mode == spec.Scalar:
			e.Params = append(e.Params, cprint.Stored(a.stored.Computed())+" "+a.Name+"_arg")
		case a.arg.Batch && k.JoinsPages():
			addPointer(a.Pointer+"const *", a.Name+"_pages")
		case !a.arg.Writes() && (!a.arg.PerItem() || k.v.Parent.IsScattered(a.arg)):
			// No output may overlap it, so it can go through the read-only cache.
			addPointer(a.Pointer, k.d.Restrict+" "+a.Name+"_buf")
		default:
			addPointer(a.Pointer, a.Name+"_buf")
		}
		if a.arg.Slice && !a.arg.PerItem() {
			e.Params = append(e.Params, "i64 "+a.Name+"_len")
		}
	}
	if k.JoinsPages() {
		addPointer("const kg_tile *", "tiles")
	}
	for _, arg := range pass.Args {
		if _, known := arg.Value.Constant(); known {
			e.Known = append(e.Known, arg)
		} else {
			e.Params = append(e.Params, "i64 "+arg.Name)
		}
	}
	if k.HasScratch() {
		addPointer(k.d.Global+"u8 *", "scratch")
	}
	if k.v.Faults() {
		addPointer(k.d.Global+"u32 *", "fault")
	}
	return e
}

// Run returns the statements that call a stage for one item. The pattern says
// where a per-item argument's element is: @ stands for the argument's name, #
// for its slot, and % for " * length" if it is an array.
func (k *kernelView) Run(stage *ir.Func, pattern string) string {
	var before, after, values []string
	for _, param := range stage.Params {
		if param.Role != ir.Argument {
			values = append(values, k.implicit(param))
			continue
		}
		a := k.Args[param.Slot]
		element := k.element(a, pattern)
		switch {
		case a.arg.Mode == spec.Scalar:
			values = append(values, cprint.Load(param.Of, a.Name+"_arg"))
		case param.Memory && a.arg.PerItem():
			values = append(values, "&"+element)
		case a.arg.Mode == spec.Window:
			values = append(values, a.Name+"_window")
		case k.Spaces[a.Slot] == cprint.Tally:
			values = append(values, "&"+a.Name+"_tally")
		case param.Memory:
			values = append(values, a.Name+"_buf")
		case param.Written:
			start := "0"
			if a.arg.Reads() {
				start = cprint.Load(a.stored, element)
			}
			before = append(before, fmt.Sprintf("%s %s_new = %s;", cprint.Scalar(param.Of), a.Name, start))
			values = append(values, "&"+a.Name+"_new")
			if k.v.Parent.Stores(k.Program, stage, a.arg) {
				after = append(after, fmt.Sprintf("%s = %s;", element, cprint.Store(a.stored, a.Name+"_new")))
			}
		default:
			values = append(values, cprint.Load(a.stored, element))
		}
	}
	call := fmt.Sprintf("%s(%s)", k.printer.FuncName(stage), strings.Join(values, ", "))
	if stage.Faults {
		call = "kg_report(fault, " + call + ")"
	}
	lines := strings.Join(slices.Concat(before, []string{call + ";"}, after), "\n")
	if len(before) > len(after) {
		return "{\n" + lines + "\n}" // the stage that does store declares the same names
	}
	return lines
}

func (k *kernelView) element(a *argView, pattern string) string {
	if fixed, ok := k.Elements[a.Slot]; ok {
		pattern = fixed
	}
	scale := ""
	if a.Length != "1" {
		scale = " * " + a.Length
	}
	return strings.NewReplacer("@", a.Name, "#", fmt.Sprint(a.Slot), "%", scale).Replace(pattern)
}

// implicit names the template's variable for a parameter that is no argument.
func (k *kernelView) implicit(param *ir.Var) string {
	switch param.Role {
	case ir.Entries:
		return k.Args[param.Slot].Name + "_len"
	case ir.Scratch:
		return k.scratchName(param)
	case ir.Coord:
		if len(k.v.Kernel.Shape) > 1 || k.v.Parent.Op.Axes > 0 {
			return fmt.Sprint("coord", param.Slot)
		}
	case ir.RowPitch:
		return k.Args[param.Slot].Name + "_pitch"
	case ir.PlanePitch:
		return k.Args[param.Slot].Name + "_plane"
	case ir.Page:
		return "page"
	case ir.Combined:
		return fmt.Sprint("combined", param.Slot)
	case ir.Before:
		return "before"
	case ir.Share:
		return "&share"
	}
	return "item"
}
