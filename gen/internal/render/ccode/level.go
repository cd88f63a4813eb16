package ccode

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
	Suffix            string // names a scalar state in the name of a helper
	// These end the parameters and the arguments of a function that joins values.
	FaultParam, FaultArg string
}

func (k kernelView) levels() (views []levelView) {
	for number, level := range k.Program.Levels {
		view := levelView{
			Level: level, Number: number, Type: k.printer.Type(level.State), Suffix: k.printer.Generic.Value(level.State).Suffix(),
			Nothing: k.printer.FuncName(level.Identity) + "()", Function: k.printer.FuncName(level.Combine),
		}
		if k.statesDiffer(number) {
			view.Type = fmt.Sprintf("state%d_t", number)
		}
		if level.Combine.Faults {
			view.FaultParam, view.FaultArg = ", "+k.d.Global+"u32 *fault", ", fault"
		}
		views = append(views, view)
	}
	return views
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
func (k kernelView) At(level levelView) kernelView {
	k.level = level.Number
	return k
}

// Level is the first level, unless At has chosen another.
func (k kernelView) Level() levelView {
	if k.level == len(k.Levels) {
		return k.Levels[0].Scaled()
	}
	return k.Levels[k.level]
}

// Scaled turns a lone sum of floats into a second level, which has its scaled copy too.
func (l levelView) Scaled() levelView {
	if l.AddsFloats {
		l.Number, l.Type, l.Function, l.Nothing = 1, "kg_wide_"+l.Suffix, "kg_add_wide_"+l.Suffix, "kg_to_wide_"+l.Suffix+"(0)"
	}
	return l
}

// Join is the expression that combines an earlier value with a later one.
func (l levelView) Join(a, b string) string {
	if l.Combine.Faults {
		return fmt.Sprintf("kg_join%d(%s, %s, fault)", l.Number, a, b)
	}
	return fmt.Sprintf("%s(%s, %s)", l.Function, a, b)
}

// Team is the expression that combines a value over so many neighbouring threads.
func (l levelView) Team(value, size string) string {
	return fmt.Sprintf("kg_team%d(%s, %s, false, slots%[1]d%[4]s)", l.Number, value, size, l.FaultArg)
}

// Group is the expression that combines a value over the block, for its first thread alone.
func (l levelView) Group(value string) string {
	return fmt.Sprintf("kg_team%d(%s, BLOCK, true, slots%[1]d%[3]s)", l.Number, value, l.FaultArg)
}
