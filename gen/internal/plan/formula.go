package plan

import (
	"errors"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// Product multiplies extents.
func Product(extents []spec.Expr) *formula.Formula {
	product := formula.Number(1)
	for _, extent := range extents {
		product = product.Mul(extent.Fold(nil))
	}
	return readable(product)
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
			fixed = fixed.Add(term)
		} else if counts[text]++; counts[text] == 1 {
			order = append(order, term)
		}
	}
	sum := formula.Number(0)
	for _, term := range order {
		sum = sum.Add(term.Mul(counts[texts[term]]))
	}
	return sum.Add(fixed)
}

// readable returns a formula that a launcher would read, and leaves any other to ReportLongFormula.
func readable(f *formula.Formula) *formula.Formula {
	if len(f.String()) > formula.MaxLength {
		panic(formula.ErrTooLong)
	}
	return f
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
