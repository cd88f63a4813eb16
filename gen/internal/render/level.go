package render

import (
	"fmt"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A levelView is one set of collective calls, as templates see it.
type levelView struct {
	*ir.Level
	Number            int
	Type              string // of the State
	Nothing, Function string // the call that gives the identity, and the name of Combine
}

func levelViews(program *ir.Program, typeName func(*ir.Type) string, funcName func(*ir.Func) string) []levelView {
	var views []levelView
	for number, level := range program.Levels {
		views = append(views, levelView{level, number, typeName(level.State), funcName(level.Identity) + "()", funcName(level.Combine)})
	}
	return views
}

// A deviceLevel is a level in C.
type deviceLevel struct {
	levelView
	Suffix string // names a scalar state in the name of a helper
	// These end the parameters and the arguments of a function that joins values.
	FaultParam, FaultArg string
}

func (k kernelView) levels() (levels []deviceLevel) {
	for _, view := range levelViews(k.Program, k.printer.Type, k.printer.FuncName) {
		level := deviceLevel{levelView: view, Suffix: k.printer.Generic.Value(view.State).Suffix()}
		if k.statesDiffer(view.Number) {
			level.Type = fmt.Sprintf("state%d_t", view.Number)
		}
		if view.Combine.Faults {
			level.FaultParam, level.FaultArg = ", "+k.d.Global+"u32 *fault", ", fault"
		}
		levels = append(levels, level)
	}
	return levels
}

// statesDiffer reports whether variants that could share a template's code would spell a level's state differently.
func (k kernelView) statesDiffer(level int) bool {
	spellings := map[string]bool{}
	for _, v := range k.v.Parent.Variants {
		i := slices.IndexFunc(v.Plans, func(p *plan.Plan) bool { return p.Template == k.Template })
		if i >= 0 && level < len(v.Plans[i].Program.Levels) {
			spellings[generic(v).Value(v.Plans[i].Program.Levels[level].State).String()] = true
		}
	}
	return len(spellings) > 1
}

// At gives a template another Level.
func (k kernelView) At(level deviceLevel) kernelView {
	k.level = level.Number
	return k
}

// Level is the first level, unless At has chosen another.
func (k kernelView) Level() deviceLevel {
	if k.level == len(k.Levels) {
		return k.Levels[0].Scaled()
	}
	return k.Levels[k.level]
}

// Scaled turns a lone sum of floats into a second level, which has its scaled copy too.
func (l deviceLevel) Scaled() deviceLevel {
	if l.AddsFloats {
		l.Number, l.Type, l.Function, l.Nothing = 1, "kg_wide_"+l.Suffix, "kg_add_wide_"+l.Suffix, "kg_to_wide_"+l.Suffix+"(0)"
	}
	return l
}

// Join is the expression that combines an earlier value with a later one.
func (l deviceLevel) Join(a, b string) string {
	if l.Combine.Faults {
		return fmt.Sprintf("kg_join%d(%s, %s, fault)", l.Number, a, b)
	}
	return fmt.Sprintf("%s(%s, %s)", l.Function, a, b)
}

// Team is the expression that combines a value over so many neighbouring threads.
func (l deviceLevel) Team(value, size string) string {
	return fmt.Sprintf("kg_team%d(%s, %s, false, slots%[1]d%[4]s)", l.Number, value, size, l.FaultArg)
}

// Group is the expression that combines a value over the block, for its first thread alone.
func (l deviceLevel) Group(value string) string {
	return fmt.Sprintf("kg_team%d(%s, BLOCK, true, slots%[1]d%[3]s)", l.Number, value, l.FaultArg)
}
