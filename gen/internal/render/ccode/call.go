package ccode

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

// Run returns the statements that call a stage for one item. The pattern says
// where a per-item argument's element is: @ stands for the argument's name, #
// for its slot, and % for " * length" if it is an array.
func (k kernelView) Run(stage *ir.Func, pattern string) string { return k.Share(stage, pattern, "") }

// Add is Run for the Level's share, which it combines into a variable.
func (k kernelView) Add(to, pattern string) string {
	return k.Share(k.Level().Share, pattern, to+" = "+k.Level().Join(to, "%s")+";")
}

// Share is Run for a stage that gives a value. Use is the statement that takes it, as %s.
func (k kernelView) Share(stage *ir.Func, pattern, use string) string {
	var before, after, values []string
	returned, receive := cprint.Returned(stage), "%s;"
	for _, param := range stage.Params {
		var value string
		switch {
		case param.Role == ir.Share && param == returned:
			receive = use
		case param.Role == ir.Share: // a fault leaves it as it starts
			name := stage.Name + "_value"
			before, value = append(before, fmt.Sprintf("%s %s = %s;", k.printer.Type(param.Of), name, k.nothing(param))), "&"+name
			after = append(after, strings.ReplaceAll(use, "%s", name))
		case param.Role != ir.Argument:
			value = k.implicit(param)
		case !param.Written || param.Memory:
			value = k.argument(param, pattern)
		default:
			a := k.Args[param.Slot]
			start, store := a.Zero(), a.Put(k.element(a, pattern), "%s")
			if a.Reads() {
				start = k.argument(param, pattern)
			}
			stores := k.v.Parent.Stores(k.Program, stage, a.Arg)
			if param == returned {
				if value = start; stores {
					receive = store
				}
				break
			}
			name := a.Name + "_unused"
			if stores {
				name = a.Name + "_new"
				after = append(after, strings.ReplaceAll(store, "%s", name))
			}
			before, value = append(before, fmt.Sprintf("%s %s = %s;", k.printer.Type(param.Of), name, start)), "&"+name
		}
		if cprint.Takes(stage, param) {
			values = append(values, value)
		}
	}
	call := fmt.Sprintf("%s(%s)", k.printer.FuncName(stage), strings.Join(values, ", "))
	if stage.Faults {
		call = fmt.Sprintf("kg_report(fault, %s, %s)", call, k.culprit(stage))
	}
	return strings.Join(slices.Concat(before, []string{strings.ReplaceAll(receive, "%s", call)}, after), "\n")
}

// culprit is the item and the page that a stage's fault names.
func (k kernelView) culprit(stage *ir.Func) string {
	switch {
	case !k.Program.ForAnItem(stage):
		return "-1, 0"
	case k.v.Kernel.HasBatch():
		return "item, page"
	}
	return "item, 0"
}

// KeyType is that of the program's Order, under one name in all variants.
func (k kernelView) KeyType() string { return "order_t" }

func (k kernelView) nothing(share *ir.Var) string {
	if k.Program.Order != nil && share.Of == k.Program.Order.Type {
		return k.d.ZeroStruct
	}
	if level := k.Levels[share.Slot]; level.State == share.Of {
		return level.Nothing
	}
	return "0"
}

// argument is what a stage sees of one.
func (k kernelView) argument(param *ir.Var, pattern string) string {
	switch a := k.Args[param.Slot]; {
	case a.Mode == spec.Scalar:
		return cprint.Concrete(param.Of).Load(a.Name + "_arg")
	case !param.Memory:
		return a.Load(a.Used(k.element(a, pattern)))
	case a.PerItem():
		return "&" + k.element(a, pattern)
	case a.Mode == spec.Window:
		return a.Name + "_window"
	case k.Spaces[a.Slot] == cprint.Tally:
		return "&" + a.Name + "_tally"
	case k.Spaces[a.Slot] == cprint.Bins:
		return a.Name + "_bins"
	default:
		return a.Name + "_buf"
	}
}

func (k kernelView) element(a *argView, pattern string) string {
	if fixed, ok := k.Elements[a.Slot]; ok {
		pattern = fixed
	} else if own, ok := k.patterns[a.Slot]; ok {
		pattern = own
	}
	element := strings.ReplaceAll(strings.ReplaceAll(pattern, "@", a.Name), "#", fmt.Sprint(a.Slot))
	element = strings.ReplaceAll(element, "%", a.TimesLength())
	if a.IsRecord() && slices.ContainsFunc(k.Staged, func(row plan.Staged) bool { return row.Slot == a.Slot }) { // as words
		return fmt.Sprintf("*(%s%s *)&%s", k.d.SharedPointer, a.Stored(), element)
	}
	return element
}

// implicit names the template's variable for a parameter that is no argument.
func (k kernelView) implicit(param *ir.Var) string {
	switch param.Role {
	case ir.Entries:
		return k.Args[param.Slot].Name + "_len"
	case ir.Scratch, ir.Grouped:
		return k.ArrayName(param)
	case ir.Lane:
		return "lane"
	case ir.FaultSlot:
		return "fault"
	case ir.Coord:
		if len(k.v.Kernel.Shape) > 1 || k.v.Parent.Op.Axes > 0 {
			return fmt.Sprint("coord", param.Slot)
		}
	case ir.Reach:
		return fmt.Sprint("reach", param.Slot)
	case ir.RowPitch:
		return k.Args[param.Slot].Name + "_pitch"
	case ir.PlanePitch:
		return k.Args[param.Slot].Name + "_plane"
	case ir.Page:
		return "page"
	case ir.Combined:
		return fmt.Sprint("combined", param.Slot)
	case ir.Through:
		return fmt.Sprint("through", param.Slot)
	case ir.Scaled:
		return fmt.Sprint("scaled", param.Slot)
	case ir.Before:
		return fmt.Sprint("before", param.Slot)
	case ir.Hoisted:
		if param.Written {
			return fmt.Sprint("&fixed", param.Slot)
		}
		return fmt.Sprint("fixed", param.Slot)
	case ir.Again:
		return "&again"
	}
	return "item"
}

// MultiplyAdd is the statement that adds a term to a sum of one of the program's products.
func (k kernelView) MultiplyAdd(product int, sum, a, b string) string {
	return fmt.Sprintf("%s = %s(%[1]s, %[3]s, %s);", sum, k.printer.FuncName(k.Program.Products[product].MultiplyAdd), a, b)
}

// ShareEach is Share with a pattern for each slot.
func (k kernelView) ShareEach(stage *ir.Func, patterns map[int]string, use string) string {
	k.patterns = patterns
	return k.Share(stage, "", use)
}
