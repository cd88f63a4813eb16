package ir

import "github.com/kerngen/kerngen/gen/gpu/launch/formula"

// Cost is a rough count of the operations in one call of f. It only steers
// choices such as how much work to give a thread.
func Cost(f *Func) int64 {
	return costs{}.of(f)
}

// Cost is the same count for all that the program does for one item.
func (p *Program) Cost() int64 {
	total := int64(0)
	for _, stage := range p.Stages() {
		if stage != p.Setup && stage != p.Result && stage != p.Hasty {
			total += Cost(stage)
		}
	}
	for _, level := range p.Levels {
		total += Cost(level.Combine)
	}
	return total
}

// OpenCost is Cost as a formula, in which a loop over an open size counts as it is.
func OpenCost(f *Func) *formula.Formula { return costs{}.open(f.Body) }

func (c costs) open(stmts []Stmt) *formula.Formula {
	total, others := Formula("0"), []Stmt(nil)
	for _, s := range stmts {
		if loop, ok := s.(*Loop); ok && loop.Trips != nil && len(total.String()) < maxOpenCostText {
			total = Formula("%s + min((%s) * (%s), %d)", total, loop.Trips, c.open(loop.Body), maxCost)
		} else {
			others = append(others, s)
		}
	}
	return Formula("%s + %d", total, max(1, c.list(others)))
}

type costs map[*Func]int64

const (
	maxCost         = 1 << 30
	maxOpenCostText = 200
	guessedTrips    = 32
	libraryCall     = 16
)

func (c costs) of(f *Func) int64 {
	if _, ok := c[f]; !ok {
		c[f] = max(1, c.list(f.Body))
	}
	return c[f]
}

func (c costs) list(stmts []Stmt) int64 {
	total := int64(0)
	for _, s := range stmts {
		own := c.list(usual(s))
		for _, e := range Exprs(s) {
			WalkExpr(e, func(e Expr) { own += c.operation(e) })
		}
		switch s := s.(type) {
		case *Loop:
			own = min(own, maxCost) * guess(s)
		case *Invoke:
			own += c.of(s.Func)
		case *Sort:
			own += guessedTrips * libraryCall
		}
		total = min(total+own, maxCost)
	}
	return total
}

func guess(loop *Loop) int64 {
	if loop.Trips != nil {
		if trips, ok := loop.Trips.Constant(); ok {
			return min(trips, maxCost)
		}
	}
	return guessedTrips
}

func (c costs) operation(e Expr) int64 {
	switch e := e.(type) {
	case *Unary, *Binary, *Convert, *Element:
		return 1
	case *Call:
		return c.of(e.Func)
	case *Builtin:
		if Builtins[e.Name].Slow {
			return libraryCall
		}
		return 1
	}
	return 0
}
