package plan

import (
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/ir"
	"github.com/kerngen/kerngen/gen/internal/spec"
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
	var order []string
	counts, fixed := map[string]int{}, ir.Formula("0")
	for _, term := range terms {
		if len(term.Names()) == 0 {
			fixed = ir.Formula("%s + %s", fixed, term)
		} else if counts[term.String()]++; counts[term.String()] == 1 {
			order = append(order, term.String())
		}
	}
	sum := ir.Formula("0")
	for _, term := range order {
		sum = ir.Formula("%s + (%s) * %d", sum, term, counts[term])
	}
	return ir.Formula("%s + %s", sum, fixed)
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
