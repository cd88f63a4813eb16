package formula

// An Operand is an int, an int64, a *Formula, or a struct that embeds one.
type Operand any

// Of returns an operand as a formula.
func Of(x Operand) *Formula {
	switch x := x.(type) {
	case int:
		return Number(int64(x))
	case int64:
		return Number(x)
	}
	return x.(interface{ embedded() *Formula }).embedded()
}

func (f *Formula) embedded() *Formula { return f }

// Name returns the formula that is just a name.
func Name(name string) *Formula { return &Formula{name: name} }

// Where is then if the condition holds, and else otherwise.
func Where(condition *Formula, then, otherwise Operand) *Formula {
	return Apply("where", condition, Of(then), Of(otherwise))
}

// All is the condition that each of some conditions holds.
func All(conditions ...*Formula) *Formula {
	all := Number(1)
	for _, condition := range conditions {
		holds, settled := condition.Constant()
		if sofar, _ := all.Constant(); sofar != 0 {
			all = condition
		} else if !settled || holds == 0 {
			all = Apply("&&", all, condition)
		}
	}
	return all
}

// Fit is how many things of a size fit in some room, rounded down to a power of two that is at least 1.
func Fit(room, size Operand) *Formula { return Of(room).Div(size).FloorPow2() }

func (f *Formula) chain(op string, operands ...Operand) *Formula {
	for _, x := range operands {
		f = Apply(op, f, Of(x))
	}
	return f
}

//revive:disable:exported Each method is the operator or function of its name.

func (f *Formula) Add(terms ...Operand) *Formula     { return f.chain("+", terms...) }
func (f *Formula) Sub(x Operand) *Formula            { return f.chain("-", x) }
func (f *Formula) Mul(factors ...Operand) *Formula   { return f.chain("*", factors...) }
func (f *Formula) Div(x Operand) *Formula            { return f.chain("/", x) }
func (f *Formula) Mod(x Operand) *Formula            { return f.chain("%", x) }
func (f *Formula) CeilDiv(x Operand) *Formula        { return f.chain("ceildiv", x) }
func (f *Formula) RoundUp(x Operand) *Formula        { return f.CeilDiv(x).Mul(x) }
func (f *Formula) RoundDown(x Operand) *Formula      { return f.Div(x).Mul(x) }
func (f *Formula) AtMost(limits ...Operand) *Formula { return f.chain("min", limits...) }
func (f *Formula) AtLeast(x Operand) *Formula        { return f.chain("max", x) }
func (f *Formula) CeilPow2() *Formula                { return Apply("ceilpow2", f) }
func (f *Formula) FloorPow2() *Formula               { return Apply("floorpow2", f) }
func (f *Formula) LowestBit() *Formula               { return f.chain("&", Number(0).chain("-", f)) }
func (f *Formula) Eq(x Operand) *Formula             { return f.chain("==", x) }
func (f *Formula) IsOdd() *Formula                   { return f.chain("%", 2) }
func (f *Formula) Lt(x Operand) *Formula             { return f.chain("<", x) }
func (f *Formula) Le(x Operand) *Formula             { return f.chain("<=", x) }
func (f *Formula) Gt(x Operand) *Formula             { return f.chain(">", x) }
func (f *Formula) Ge(x Operand) *Formula             { return f.chain(">=", x) }
func (f *Formula) Or(x *Formula) *Formula            { return f.chain("||", x) }
func (f *Formula) Not() *Formula                     { return Apply("!", f) }

func (f *Formula) IsMultipleOf(x Operand) *Formula {
	if n, _ := Of(x).Constant(); n == 1 {
		return Number(1)
	}
	return f.chain("%", x).Eq(0)
}
