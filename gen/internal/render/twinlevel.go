package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// A twinLevel is a level in Go.
type twinLevel struct{ levelView }

// Levels lists the program's levels.
func (t *twinView) Levels() []twinLevel {
	var levels []twinLevel
	for _, view := range levelViews(t.Program, t.printer.Type, t.printer.FuncName) {
		levels = append(levels, twinLevel{view})
	}
	return levels
}

// Level is the one level of an operation that has no more.
func (t *twinView) Level() twinLevel { return t.Levels()[0] }

// Join is the statement that combines an earlier value with a later one.
func (l twinLevel) Join(to, a, b string) string {
	if l.Combine.Faults {
		return fmt.Sprintf("if %s, fault = %s(%s, %s); fault != 0 {\nreturn\n}", to, l.Function, a, b)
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
func (t *twinView) AddShare(l twinLevel) string {
	return "var shareTmp " + l.Type + "\n" + t.Inline(l.Share) + "\n" + l.Join("totalTmp", "totalTmp", "shareTmp")
}

// Leaf is how many items are combined in sequence. Floats get few, so that the
// error stays that of a pairwise sum.
func (l twinLevel) Leaf() int {
	if hasFloat(l.State) {
		return 64
	}
	return 4096
}

func hasFloat(t *ir.Type) bool {
	return t.Kind == ir.Float || t.Elem != nil && hasFloat(t.Elem) ||
		slices.ContainsFunc(t.Fields, func(f ir.Field) bool { return hasFloat(f.Type) })
}
