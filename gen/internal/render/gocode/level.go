package gocode

import (
	"fmt"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// A twinLevel is one set of collective calls, as templates see it.
type twinLevel struct {
	*ir.Level
	Number            int
	Type              string // of the State
	Nothing, Function string // the call that gives the identity, and the name of Combine
}

// Levels lists the program's levels.
func (t *twinView) Levels() (levels []twinLevel) {
	p := t.printer
	for number, level := range t.Program.Levels {
		levels = append(levels, twinLevel{level, number, p.Type(level.State), p.FuncName(level.Identity) + "()", p.FuncName(level.Combine)})
	}
	return levels
}

// Level is the one level of an operation that has no more.
func (t *twinView) Level() twinLevel { return t.Levels()[0] }

// Join is the statement that combines an earlier value with a later one.
func (l twinLevel) Join(to, a, b string) string {
	if l.Combine.Faults {
		return fmt.Sprintf("if %s, fault = %s(%s, %s); fault != nil {\nreturn\n}", to, l.Function, a, b)
	}
	return fmt.Sprintf("%s = %s(%s, %s)", to, l.Function, a, b)
}

// Joiner is Join as a launch.Fold takes it.
func (l twinLevel) Joiner() string {
	if l.Combine.Faults {
		return l.Function
	}
	return "launch.Faultless(" + l.Function + ")"
}

// Start is the statement, if one is needed, that turns a zero into the identity.
func (l twinLevel) Start(variable string) (statement string) {
	ir.Walk(l.Identity.Body, func(s ir.Stmt) {
		for _, e := range ir.Exprs(s) {
			_, isVariable := e.(*ir.Var)
			if c, ok := e.(*ir.Const); !isVariable && (!ok || strings.Trim(c.Text(), "0.") != "") {
				statement = variable + " = " + l.Nothing
			}
		}
	})
	return statement
}

// AddShare returns the statements that join an item's share to totalTmp.
func (t *twinView) AddShare(l twinLevel) string { return t.AddShareTo("totalTmp", l) }

// AddShareTo is AddShare for any variable.
func (t *twinView) AddShareTo(total string, l twinLevel) string {
	return "var shareTmp " + l.Type + "\n" + t.Inline(l.Share) + "\n" + l.Join(total, total, "shareTmp")
}

// Exact reports whether the level's values can be combined in any grouping with no loss of accuracy.
func (l twinLevel) Exact() bool { return l.Ranks || !plan.HasFloats(l.State) }

// Leaf is how many items are combined in sequence. Floats get few, so that the
// error stays that of a pairwise sum.
func (l twinLevel) Leaf() int {
	if l.Exact() {
		return 4096
	}
	return 64
}
