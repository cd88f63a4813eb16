package check

import (
	"fmt"
	"math"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

// maxSweep is the most sets of sizes that Sweep tries.
const maxSweep = 1 << 17

// A Swept is what a formula comes to over the ranges of the open sizes.
type Swept struct {
	Least, Greatest int64
	LeastAt         string // the sizes, for a message
	Err             error  // the first failure, with its sizes
}

// Sweep works a formula out between the ends of the ranges, where go/types has
// not looked. Of a very long range it takes the lowest values and the last.
func (u *Unit) Sweep(f *formula.Formula) Swept {
	extent := u.Extent(f)
	key, names := extent.String(), extent.Names()
	if extent.Min != math.MinInt64 {
		return Swept{Least: extent.Min, Greatest: extent.Max, LeastAt: fmt.Sprintf("%s = %d", key, extent.Min)}
	}
	if _, ok := u.swept[key]; !ok {
		sizes := slices.DeleteFunc(slices.Clone(u.open), func(s spec.Size) bool { return !slices.Contains(names, s.Name.Text) })
		if u.swept == nil {
			u.swept = map[string]Swept{}
		}
		u.swept[key] = sweep(extent.Formula, sizes)
	}
	return u.swept[key]
}

func sweep(f *formula.Formula, sizes []spec.Size) Swept {
	names, values := make([]string, len(sizes)), make([]int64, len(sizes))
	for i, size := range sizes {
		names[i], values[i] = size.Name.Text, size.Min
	}
	eval, err := f.Bind(names)
	if err != nil {
		return Swept{Err: err}
	}
	describe := func(values []int64) string {
		byName := map[string]int64{}
		for i, name := range names {
			byName[name] = values[i]
		}
		return describeSizes(sizes, byName)
	}
	each := int64(math.Pow(maxSweep, 1/float64(max(len(sizes), 1)))) - 1
	swept, leastAt := Swept{Least: math.MaxInt64, Greatest: math.MinInt64}, slices.Clone(values)
	for tried, more := 0, true; more && tried < maxSweep; tried, more = tried+1, advance(values, sizes, each) {
		n, err := eval(values)
		if err != nil {
			return Swept{Err: fmt.Errorf("%w at %s", err, describe(values))}
		}
		if n < swept.Least {
			swept.Least = n
			copy(leastAt, values)
		}
		swept.Greatest = max(swept.Greatest, n)
	}
	swept.LeastAt = describe(leastAt)
	return swept
}

// advance counts like an odometer whose wheels have each size's lowest values and its last.
func advance(values []int64, sizes []spec.Size, lowest int64) bool {
	for i, size := range sizes {
		switch {
		case values[i] == size.Max:
			values[i] = size.Min
			continue
		case values[i]-size.Min+1 < lowest:
			values[i]++
		default:
			values[i] = size.Max
		}
		return true
	}
	return false
}
