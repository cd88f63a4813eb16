package gocode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/twin"
)

// A twinView is what an operation's twin template sees.
type twinView struct {
	Program    *ir.Program
	FindsRaces bool

	v       *plan.Variant
	printer *twin.Printer
	rests   map[*ir.Func]*ir.Func // see Before
	ahead   int                   // how many variables Before has made
}

type variable struct{ Name, Value string }

// position is an argument's place among those of Launch.
func (t *twinView) position(slot int) int { return len(t.v.Kernel.OpenSizes()) + slot }

// OpenSizes are the variables that hold the sizes which this variant
// leaves open, and the arguments that are extents.
func (t *twinView) OpenSizes() []variable {
	var variables []variable
	for i, size := range t.v.Kernel.OpenSizes() {
		if slices.Contains(t.v.OpenSizes(), size.Name.Text) {
			variables = append(variables, variable{twin.SizeVariable(size.Name.Text), fmt.Sprintf("launch.ValueOf[int](call, %d)", i)})
		}
	}
	for i, name := range t.v.Derived() {
		variables = append(variables, variable{twin.SizeVariable(name), fmt.Sprintf("call.Constant(%d)", i)})
	}
	for slot, arg := range t.v.Kernel.Args {
		if slices.ContainsFunc(t.v.Kernel.Args, func(other spec.Arg) bool { return slices.Contains(t.v.Length(other).Names(), arg.Name.Text) }) {
			variables = append(variables, variable{twin.SizeVariable(arg.Name.Text), fmt.Sprintf("launch.ValueOf[int](call, %d)", t.position(slot))})
		}
	}
	return variables
}

// Hoisted lists the variables that the Setup stage writes, each with its type.
func (t *twinView) Hoisted() (variables []variable) {
	for _, param := range t.Program.Setup.Params {
		if param.Role == ir.Hoisted {
			variables = append(variables, variable{t.implicit(param).Value, param.Of.Go})
		}
	}
	return variables
}

// Serial reports whether workers could write the same place at once.
func (t *twinView) Serial() bool {
	return slices.ContainsFunc(t.v.Kernel.Args, func(arg spec.Arg) bool { return arg.Contended() && arg.Mode != spec.Atomic && !t.hasBins(arg) })
}

// hasBins reports whether the template gives each worker its own copy of an argument.
func (t *twinView) hasBins(arg spec.Arg) bool { return arg.Mode == spec.Accum && t.v.Parent.Op.Tallies }

// ScratchBytes is what a worker's large arrays take, or empty if it has none.
func (t *twinView) ScratchBytes() string {
	if plan.Scratches(t.Program) == nil {
		return ""
	}
	return twin.Formula(plan.ScratchBytes(t.Program))
}

// Data is what the operation has for its template.
func (t *twinView) Data() any { return t.v.Parent.Op.TwinData(t.v) }

// Int prints a formula over the open sizes as one operand.
func (t *twinView) Int(f *formula.Formula) string {
	if text := twin.Formula(f); !strings.Contains(text, " ") {
		return text
	}
	return "(" + twin.Formula(f) + ")"
}

// Cost is a rough count of the operations for one item.
func (t *twinView) Cost() int64 { return t.Program.Cost() }

// Times is the Cost of so many items.
func (t *twinView) Times(items string) string {
	return strings.TrimSuffix(fmt.Sprint(items, "*", t.Cost()), "*1")
}

// A twinArg is an argument whose buffer a template gets for itself.
type twinArg struct {
	Name, Type string
	Position   int
	Used       bool
}

// Arg returns the argument in a slot.
func (t *twinView) Arg(slot int) twinArg {
	arg, used := t.v.Kernel.Args[slot], plan.Uses(t.Program, ir.Argument, slot) || plan.Uses(t.Program, ir.Entries, slot)
	return twinArg{arg.Name.Text, t.printer.Type(t.v.Stored(arg)), t.position(slot), used}
}

// Accums lists the accum arguments.
func (t *twinView) Accums() []twinArg {
	var views []twinArg
	for slot, arg := range t.v.Kernel.Args {
		if arg.Mode == spec.Accum {
			views = append(views, t.Arg(slot))
		}
	}
	return views
}

// Merging follows the position of an accum argument in a call of launch.BinsBy. It is empty for one that adds.
func (t *twinView) Merging(arg twinArg) string {
	slot := arg.Position - t.position(0)
	if merge := t.v.Merge(slot); merge != ir.Add {
		return t.printer.Merging(merge, t.v.Stored(t.v.Kernel.Args[slot]))
	}
	return ""
}

// KeyType is that of the program's Order.
func (t *twinView) KeyType() string { return t.printer.Type(t.Program.Order.Type) }

// MultiplyAdd is the expression that adds a term to a sum of one of the program's products.
func (t *twinView) MultiplyAdd(product int, sum, a, b string) string {
	return fmt.Sprintf("%s(%s, %s, %s)", t.printer.FuncName(t.Program.Products[product].MultiplyAdd), sum, a, b)
}

// A stageView is what a loop over some stages needs declared.
type stageView struct {
	Variables []variable
	Axes      int
}

// Stage lists the variables that the stages' bindings refer to.
func (t *twinView) Stage(stages ...*ir.Func) stageView {
	view := stageView{Axes: t.v.Axes(stages...)}
	for _, stage := range stages {
		if stage == nil {
			continue
		}
		for _, param := range stage.Params {
			for _, v := range []variable{t.variable(stage, param), t.carries(param)} {
				if v.Name != "" && !slices.Contains(view.Variables, v) {
					view.Variables = append(view.Variables, v)
				}
			}
		}
	}
	return view
}

// AllStages is Stage for the whole program.
func (t *twinView) AllStages() stageView { return t.Stage(t.Program.Stages()...) }

func (t *twinView) variable(stage *ir.Func, param *ir.Var) variable {
	if param.Role == ir.Scratch {
		return variable{scratchVariable(param), fmt.Sprintf("make([]%s, %s)", param.Of.Go, twin.Formula(param.Len.Formula))}
	}
	if param.Role != ir.Argument && param.Role != ir.Entries {
		return variable{}
	}
	arg := t.v.Kernel.Args[param.Slot]
	if arg.Mode == spec.Scalar {
		return variable{arg.Name.Text + "Arg", fmt.Sprintf("launch.ValueOf[%s](call, %d)", t.printer.Type(param.Of), t.position(param.Slot))}
	}
	if t.hasBins(arg) || arg.Mode == spec.Window || !arg.Reads() && !param.Memory && !t.v.Parent.Stores(t.Program, stage, arg) {
		return variable{}
	}
	slice := fmt.Sprintf("launch.SliceOf[%s](call, %d)", t.printer.Type(t.v.Stored(arg)), t.position(param.Slot))
	if arg.PerItem() && !arg.Ragged && !t.v.Parent.IsScattered(arg) {
		slice += fmt.Sprintf("[%s:%s]", t.scaled("lo", arg), t.scaled("hi", arg))
	}
	return variable{arg.Name.Text + "Buf", slice}
}

func (t *twinView) carries(param *ir.Var) variable {
	if param.Role != ir.Argument || !t.v.HasCarries(param.Slot) {
		return variable{}
	}
	return variable{twin.CarriesVariable(t.Arg(param.Slot).Name + "Buf"), fmt.Sprintf("call.Carries(%d)", t.position(param.Slot))}
}

func scratchVariable(memory *ir.Var) string { return fmt.Sprintf("%s%dTmp", memory.Name, memory.Slot) }

// scaled turns a count of items into a count of an argument's elements.
func (t *twinView) scaled(items string, arg spec.Arg) string {
	return strings.TrimSuffix(items+"*"+t.Int(t.v.Length(arg)), "*1")
}

// Inline returns the statements that run a stage for item, which counts from lo.
func (t *twinView) Inline(stage *ir.Func) string {
	t.printer.NewScope()
	return t.Then(stage)
}

// Then is Inline where the variables of the stage before are in scope.
func (t *twinView) Then(stage *ir.Func) string {
	rest := cmp.Or(t.rests[stage], stage)
	delete(t.rests, stage)
	return t.inline(stage, rest, twin.SetFault)
}

// Before returns the part of a stage that is the same along a row. The stage's next Inline has only the rest.
func (t *twinView) Before(stage *ir.Func) (statements string) {
	isFixed := func(v *ir.Var) bool {
		return v.Role == ir.Combined || v.Role == ir.Argument && t.v.Kernel.Args[v.Slot].Mode == spec.Scalar
	}
	once, rest := twin.Invariants(stage, isFixed, func(name string, of *ir.Type) *ir.Var {
		t.ahead++
		name = fmt.Sprintf("%s_%dTmp", name, t.ahead)
		statements += fmt.Sprintf("var %s %s\n", name, t.printer.Type(of))
		return &ir.Var{Name: name, Of: of, Role: ir.Hoisted, Slot: -t.ahead}
	})
	t.rests = map[*ir.Func]*ir.Func{stage: rest}
	t.printer.NewScope()
	return statements + t.inline(stage, once, twin.SetFault)
}

// After is Then without the statements that the earlier stage, which has just run for this item, starts with too.
func (t *twinView) After(earlier, stage *ir.Func) string {
	return t.inline(stage, twin.Remainder(earlier, stage), twin.SetFault)
}

// Alone is Inline for the twin's own function, which has no results.
func (t *twinView) Alone(stage *ir.Func) string {
	t.printer.NewScope()
	return t.inline(stage, stage, "call.Fail(%s)")
}

func (t *twinView) inline(stage, part *ir.Func, report string) string {
	if t.Program.ForAnItem(stage) {
		report = fmt.Sprintf(report, "%s.In("+t.implicit(&ir.Var{Role: ir.ItemIndex}).Value+")")
	}
	return t.printer.Inline(part, report, func(param *ir.Var) twin.Binding {
		if param.Role != ir.Argument {
			return t.implicit(param)
		}
		arg := t.v.Kernel.Args[param.Slot]
		buffer, stored := arg.Name.Text+"Buf", t.v.Stored(arg)
		index := t.v.Parent.Op.TwinIndex(t.v, stage, arg)
		switch {
		case arg.Mode == spec.Scalar:
			return twin.Binding{Value: arg.Name.Text + "Arg"}
		case param.Memory && arg.PerItem():
			return twin.Binding{Value: fmt.Sprintf("%s[%s:][:%s]", buffer, t.scaled(index, arg), twin.Formula(t.v.Length(arg)))}
		case param.Memory:
			return twin.Binding{Value: buffer, Alias: true}
		}
		element := buffer + "[" + index + "]"
		if stored.Packed {
			element = fmt.Sprintf("builtin.Nibble(%s, %s)", buffer, index)
		}
		var binding twin.Binding
		if arg.Reads() {
			binding.Value = twin.Load(stored, element)
		}
		if t.v.Parent.Stores(t.Program, stage, arg) {
			binding.Store = func(value string) string { return element + " = " + twin.Store(stored, value) }
		}
		return binding
	})
}

func (t *twinView) implicit(param *ir.Var) twin.Binding {
	switch param.Role {
	case ir.Entries:
		arg := t.v.Kernel.Args[param.Slot]
		return twin.Binding{Value: strings.TrimSuffix("len("+arg.Name.Text+"Buf)/"+t.Int(t.v.Length(arg)), "/1")}
	case ir.Scratch:
		return twin.Binding{Value: scratchVariable(param), Alias: true}
	case ir.Coord:
		if len(t.v.Kernel.Shape) > 1 || t.v.Parent.Op.Axes > 0 {
			return twin.Binding{Value: fmt.Sprintf("coordTmp[%d]", param.Slot)}
		}
	case ir.RowPitch:
		return twin.Binding{Value: t.Arg(param.Slot).Name + "WindowTmp.Pitch"}
	case ir.PlanePitch:
		return twin.Binding{Value: t.Arg(param.Slot).Name + "WindowTmp.Plane"}
	case ir.Page:
		return twin.Binding{Value: "call.Page()"}
	case ir.Combined:
		return twin.Binding{Value: fmt.Sprintf("combined%dTmp", param.Slot), Alias: true}
	case ir.Scaled:
		return twin.Binding{Value: fmt.Sprintf("scaled%dTmp", param.Slot), Alias: true}
	case ir.Hoisted:
		if param.Slot < 0 {
			return twin.Binding{Value: param.Name, Alias: true}
		}
		return twin.Binding{Value: fmt.Sprintf("fixed%dTmp", param.Slot), Alias: true}
	case ir.Through:
		return twin.Binding{Value: fmt.Sprintf("through%dTmp", param.Slot), Alias: true}
	case ir.Before:
		return twin.Binding{Value: fmt.Sprintf("before%dTmp", param.Slot), Alias: true}
	case ir.Share:
		return twin.Binding{Value: "shareTmp", Alias: true}
	}
	if t.v.Parent.Op.Axes > 0 {
		return twin.Binding{Value: "indexTmp"}
	}
	return twin.Binding{Value: "lo + item"}
}
