package recipe

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/measure/sample"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// awkward lists item counts that fill no warp, block or tile, and offsets that misalign vector loads.
var awkward = []struct {
	items  int64
	offset int
}{{0, 0}, {1, 1}, {31, 0}, {1031, 3}, {70001, 0}, {70001, 1}}

// madeUp is a case with nothing given.
func madeUp(k *plan.Kernel, i Instance, scale Scale, offset int) (sample.Case, error) {
	in, err := Gather(k, i.Request(nil, 0), scale)
	if err != nil {
		return sample.Case{}, err
	}
	c, err := in.recipe(math.MaxInt64)
	words := append(i.Words(), fmt.Sprint("items=", in.Items()))
	if offset != 0 {
		words = append(words, fmt.Sprint("offset=", offset))
	}
	c.Name, c.Offset = strings.Join(words, "/"), offset
	return c, err
}

// OfOneItem is a case with the type and sizes of these inputs, and a single item if the kernel's shape allows.
func (in *Inputs) OfOneItem() (sample.Case, error) {
	i := Instance{in.Variant.Type, map[string]int64{}}
	for _, size := range in.Kernel.OpenSizes() {
		i.Sizes[size.Name.Text] = in.Size(size.Name.Text)
	}
	return madeUp(in.Kernel, i, Awkward(1), 0)
}

// Cases are what a kernel's generated test holds against its twin. A hand-written kernel has none.
func Cases(k *plan.Kernel) (cases []sample.Case, err error) {
	if k.Source != nil {
		return nil, nil
	}
	for _, i := range testedInstances(k) {
		for _, each := range awkward {
			c, err := madeUp(k, i, Awkward(each.items), each.offset)
			if err != nil {
				return nil, fmt.Errorf("%s: cannot make up inputs for tests: %w; give its arguments ranges under test", k.Name.Pos, err)
			}
			if !slices.ContainsFunc(cases, func(other sample.Case) bool { return other.Name == c.Name }) {
				cases = append(cases, c)
			}
		}
	}
	return cases, nil
}

// testedInstances has each variant at its least sizes, at small odd ones and wherever it is tuned.
func testedInstances(k *plan.Kernel) (tested []Instance) {
	for _, v := range k.Variants {
		tested = append(tested, instanceOf(v, 1), instanceOf(v, 13, 7, 5))
		for _, t := range v.Tunings() {
			tested = append(tested, Instance{t.Type, t.Sizes})
		}
	}
	return tested
}

// Benchmarks has a large case for each variant, unless a buffer of a hand-written kernel has no known length.
func Benchmarks(k *plan.Kernel) (cases []sample.Case) {
	for _, v := range k.Variants {
		if c, err := madeUp(k, Typical(v), Scale{Elements: 1 << 24}, 0); err == nil {
			cases = append(cases, c)
		}
	}
	return cases
}
