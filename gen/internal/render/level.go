package render

import (
	"fmt"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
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
	// These end the parameters and the arguments of a function that joins values.
	FaultParam, FaultArg string
	// AnyTeam says that a team's size is known only at the launch. No OpenCL barrier may
	// then depend on it, as PoCL takes minutes to compile a few that do.
	AnyTeam bool
}

// Levels lists the program's levels.
func (k *kernelView) Levels() []deviceLevel {
	var levels []deviceLevel
	for _, view := range levelViews(k.Program, k.printer.Type, k.printer.FuncName) {
		level := deviceLevel{levelView: view, AnyTeam: k.Passed("TEAM")}
		if view.Combine.Faults {
			level.FaultParam, level.FaultArg = ", "+k.d.Global+"u32 *fault", ", fault"
		}
		levels = append(levels, level)
	}
	return levels
}

// Level is the one level of an operation that has no more.
func (k *kernelView) Level() deviceLevel { return k.Levels()[0] }

// Posted is the level as the tiles of a scan pass it on. A float sum gains its scaled copy there.
func (l deviceLevel) Posted() deviceLevel {
	if l.AddsFloats {
		l.Number, l.Type, l.Function = 1, "kg_wide_"+l.Suffix(), "kg_add_wide_"+l.Suffix()
		l.Nothing = "kg_to_wide_" + l.Suffix() + "(0)"
	}
	return l
}

// Suffix names a scalar state in the name of a helper.
func (l deviceLevel) Suffix() string { return l.State.Suffix }

// Join is the expression that combines an earlier value with a later one.
func (l deviceLevel) Join(a, b string) string {
	if l.Combine.Faults {
		return fmt.Sprintf("join%d(%s, %s, fault)", l.Number, a, b)
	}
	return fmt.Sprintf("%s(%s, %s)", l.Function, a, b)
}

// Team is the expression that combines a value over so many neighbouring threads.
func (l deviceLevel) Team(value, size string) string {
	return fmt.Sprintf("team%d(%s, %s, false, slots%[1]d%[4]s)", l.Number, value, size, l.FaultArg)
}

// Group is the expression that combines a value over the group, for its first thread alone.
func (l deviceLevel) Group(value string) string {
	return fmt.Sprintf("team%d(%s, BLOCK, true, slots%[1]d%[3]s)", l.Number, value, l.FaultArg)
}
