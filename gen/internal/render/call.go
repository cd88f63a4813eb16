package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/target/cprint"
)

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
		case k.Spaces[a.Slot] == cprint.Bins:
			values = append(values, a.Name+"_bins")
		case param.Memory:
			values = append(values, a.Name+"_buf")
		case param.Written:
			start := "0"
			if a.arg.Reads() {
				start = cprint.Load(a.stored, element)
			}
			before = append(before, fmt.Sprintf("%s %s_new = %s;", param.Of.C, a.Name, start))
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
	case ir.Hoisted:
		if param.Written {
			return fmt.Sprint("&fixed", param.Slot)
		}
		return fmt.Sprint("fixed", param.Slot)
	case ir.Again:
		return "&again"
	case ir.Share:
		return "&share"
	}
	return "item"
}

// MultiplyAdd is the statement that adds a product to a sum in dot.
func (k *kernelView) MultiplyAdd(sum, a, b string) string {
	return fmt.Sprintf("%s = %s(%[1]s, %[3]s, %s);", sum, k.printer.FuncName(k.Program.MultiplyAdd), a, b)
}
