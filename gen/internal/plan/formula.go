package plan

import (
	"errors"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// Product multiplies extents.
func Product(extents []spec.Expr) *formula.Formula {
	product := ir.Formula("1")
	for _, extent := range extents {
		product = ir.Formula("(%s) * (%s)", product, extent)
	}
	return product
}

// Sum adds formulas, with like terms gathered.
func Sum(terms []*formula.Formula) *formula.Formula {
	var order []*formula.Formula
	texts := map[*formula.Formula]string{} // the arrays of one type share a formula
	counts, fixed := map[string]int64{}, formula.Number(0)
	for _, term := range terms {
		if texts[term] == "" && len(term.Names()) > 0 {
			texts[term] = term.String()
		}
		if text := texts[term]; text == "" {
			fixed = formula.Apply("+", fixed, term)
		} else if counts[text]++; counts[text] == 1 {
			order = append(order, term)
		}
	}
	sum := formula.Number(0)
	for _, term := range order {
		sum = formula.Apply("+", sum, formula.Apply("*", term, formula.Number(counts[texts[term]])))
	}
	return formula.Apply("+", sum, fixed)
}

// Both joins two conditions, either of which may be settled already.
func Both(a, b *formula.Formula) *formula.Formula {
	aHolds, aSettled := a.Constant()
	bHolds, bSettled := b.Constant()
	switch {
	case aSettled && aHolds == 0:
		return a
	case aSettled, bSettled && bHolds == 0:
		return b
	case bSettled:
		return a
	}
	return ir.Formula("(%s) && (%s)", a, b)
}

// ReportLongFormula is to be deferred. It recovers from a formula that no launcher would read, which any planner may build.
func ReportLongFormula(k *spec.Kernel, errs *diag.List) {
	r := recover()
	if err, ok := r.(error); ok && errors.Is(err, formula.ErrTooLong) {
		errs.Addf(k.Name.Pos, "the kernel has so many different extents or tunings that a formula for its launch passes 64 KiB; split it")
	} else if r != nil {
		panic(r)
	}
}
