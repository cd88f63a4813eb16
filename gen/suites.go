package gen

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/outdir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/sample"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

// An instance is a type with a value for each open size.
type instance struct {
	elementType string
	sizes       map[string]int64
}

// instanceOf picks, for each size that a variant leaves open, a value near a wish that has no variant of its own.
func instanceOf(v *plan.Variant, wish func(nth int) int64) instance {
	picked := instance{v.Type, map[string]int64{}}
	for nth, size := range v.Kernel.OpenSizes() {
		n, fixed := v.Sizes[size.Name.Text]
		if !fixed {
			n = notPrebuilt(size, max(size.Min, min(wish(nth), size.Max)))
		}
		picked.sizes[size.Name.Text] = n
	}
	return picked
}

func notPrebuilt(size spec.Size, near int64) int64 {
	for distance := range int64(len(size.Values) + 1) {
		for _, n := range []int64{near + distance, near - distance} {
			if size.Allows(n) && !slices.Contains(size.Values, n) {
				return n
			}
		}
	}
	return near
}

// typicalInstance has sizes that are worth timing: long rows and large matrices, but short private arrays.
func typicalInstance(v *plan.Variant) instance {
	return instanceOf(v, func(int) int64 {
		switch {
		case !v.ByElement:
			return defaultExtent
		case len(v.OpenSizes()) > 1:
			return 256
		}
		return 1024
	})
}

func (i instance) equal(other instance) bool {
	return i.elementType == other.elementType && maps.Equal(i.sizes, other.sizes)
}

// options adds the instance to the options of a run.
func (i instance) options(options RunOptions) RunOptions {
	given := map[string]string{}
	maps.Copy(given, options.Inputs)
	for name, n := range i.sizes {
		given[name] = strconv.FormatInt(n, 10)
	}
	options.Type, options.Inputs = i.elementType, given
	return options
}

// words names the instance, as in float32 and N=16.
func (i instance) words() []string {
	words := strings.Fields(i.elementType)
	for _, name := range slices.Sorted(maps.Keys(i.sizes)) {
		words = append(words, fmt.Sprintf("%s=%d", name, i.sizes[name]))
	}
	return words
}

// awkward lists item counts that fill no warp, group or tile, and offsets that misalign wide loads.
var awkward = []struct {
	items  int64
	offset int
}{{0, 0}, {1, 1}, {31, 0}, {1031, 3}, {70001, 0}, {70001, 1}}

const (
	testElements      = 1 << 18
	benchmarkElements = 1 << 24
)

// madeUp is a case with nothing given.
func madeUp(k *plan.Kernel, i instance, size scale, offset int) (sample.Case, error) {
	in, err := gather(k, i.options(RunOptions{}), size)
	if err != nil {
		return sample.Case{}, err
	}
	c, err := in.recipe(math.MaxInt64)
	words := append(i.words(), fmt.Sprint("items=", in.items()))
	if c.Offset = offset; offset != 0 {
		words = append(words, fmt.Sprint("offset=", offset))
	}
	c.Name = strings.Join(words, "/")
	return c, err
}

func awkwardCases(k *plan.Kernel, i instance) (cases []sample.Case, err error) {
	for _, each := range awkward {
		c, err := madeUp(k, i, scale{elements: testElements, items: each.items, awkward: true}, each.offset)
		if err != nil {
			return nil, err
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func suiteOf(k *plan.Kernel) (render.Suite, error) {
	suite := render.Suite{GoName: k.GoName(), Variable: render.Variable(k.Kernel), Signature: signatureOf(k)}
	suite.Examples, _ = examplesOf(k, "") // checkTest has reported any errors
	for _, v := range k.Variants {
		// A hand-written kernel with a buffer of unknown length has only its examples.
		if c, err := madeUp(k, typicalInstance(v), scale{elements: benchmarkElements}, 0); err == nil {
			suite.Benchmarks = append(suite.Benchmarks, c)
		}
		if k.Source != nil {
			continue
		}
		tested := []instance{instanceOf(v, func(int) int64 { return 1 }), instanceOf(v, func(nth int) int64 { return []int64{13, 7, 5}[nth%3] })}
		for _, t := range v.Tunings() {
			tested = append(tested, instance{t.Type, t.Sizes})
		}
		for _, i := range tested {
			cases, err := awkwardCases(k, i)
			if err != nil {
				return suite, fmt.Errorf("%s: cannot make up inputs for tests: %w; give its arguments ranges under test", k.Name.Pos, err)
			}
			for _, c := range cases {
				if !slices.ContainsFunc(suite.Cases, func(other sample.Case) bool { return other.Name == c.Name }) {
					suite.Cases = append(suite.Cases, c)
				}
			}
		}
	}
	return suite, nil
}

// testFiles is empty unless the spec asks for tests.
func (s *loaded) testFiles(pkg string, header render.Header) ([]outdir.File, error) {
	if !s.tests || len(s.kernels) == 0 {
		return nil, nil
	}
	suites := make([]render.Suite, len(s.kernels))
	for i, k := range s.kernels {
		var err error
		if suites[i], err = suiteOf(k); err != nil {
			return nil, err
		}
	}
	name := strings.TrimSuffix(wrapperName(s.path), ".go") + "_test.go"
	code, err := render.Tests(pkg, suites, header(name))
	return []outdir.File{{Name: name, Data: code}}, err
}
