package measure

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/gen/internal/measure/recipe"
	"github.com/kerngen/kerngen/gen/internal/measure/values"
	"github.com/kerngen/kerngen/gen/internal/project"
)

func TestMarkerCompilesForCUDA(t *testing.T) {
	target := launch.Target{Arch: 90}
	gputest.Need(t, target.Check())
	s, err := project.Load("testdata/collide.yaml")
	gputest.Must(t, err)
	for _, k := range s.Kernels {
		marking, err := s.Marking(k)
		gputest.Must(t, err)
		kernel, err := WithSources(marking)
		gputest.Must(t, err)
		if built, err := kernel.Build(target, 0, nil); err != nil || len(built) == 0 {
			t.Errorf("got %d entries, and %v", len(built), err)
		}
	}
}

// Element 0 gets the first three values, element 1 the next two, element 2 the last, and element 3 nothing.
var collisionCases = []struct {
	kernel, elementType, x, want string
	right, wrong                 []string
}{
	{"collide", "int32", "1,109,0,109,109,1", "0,109,1,0", []string{"1,109,1,0", "109,109,1,0"}, []string{"5,109,1,0", "0,7,1,0", "0,1,1,0", "0,109,0,0", "0,109,1,1"}},
	{"collide", "bool", "true,false,true,true,true,false", "true,true,false,false", []string{"false,true,false,false"}, []string{"true,false,false,false", "true,true,true,false"}},
	{"collide", "float16", "1,2,1,4,4,0.1", "1,4,0.1,0", []string{"2,4,0.1,0"}, []string{"1.5,4,0.1,0", "1,3,0.1,0", "1,4,0.2,0", "1,4,0.1,1"}},
	{"collide", "float32", "NaN,Inf,3,1e-9,2,1", "3,2,1,0", []string{"NaN,2,1,0", "Inf,2e-9,1,0", "3.00001,0,1,0"}, []string{"-Inf,2,1,0", "7,2,1,0", "3,NaN,1,0", "3,Inf,1,0"}},
	{"in_loop_clause", "int32", "1,2,3,4,4,5", "3,4,5,0", []string{"1,4,5,0", "2,4,5,0"}, []string{"4,4,5,0", "3,4,6,0"}},
	{"overflow", "float16", "1e6,0.1,3,4,4,5", "3,4,5,0", []string{"Inf,4,5,0", "0.1,4,5,0"}, []string{"-Inf,4,5,0", "3,Inf,5,0"}},
}

func TestAScatterHoldsOneOfTheValuesWrittenToIt(t *testing.T) {
	s, err := project.Load("testdata/collide.yaml")
	gputest.Must(t, err)
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		for n, c := range collisionCases {
			k, err := s.Kernel(c.kernel)
			gputest.Must(t, err)
			in, err := recipe.Gather(k, recipe.Request{Type: c.elementType, Given: map[string]string{"x": c.x, "at": "0,1,0,2,3,4"}}, recipe.Scale{})
			gputest.Must(t, err)
			job, err := in.Job(dev)
			gputest.Must(t, err)
			outputs := func(list string) [][]byte {
				y, err := values.Parse(ir.Scalar(c.elementType), list)
				gputest.Must(t, err)
				return [][]byte{nil, nil, y.Data}
			}
			marker, results := deviceMarker(s, dev, k), slices.Concat(c.right, c.wrong)
			if isGo(dev) { // where each run takes the go command
				marker, results = Runner{s, dev, os.DirFS("../..")}.twinMarker(t.Context(), in), c.right[:1]
				if n == 0 {
					results = []string{c.right[0], c.wrong[1]}
				}
			}
			for _, got := range results {
				if err := recipe.Signature(k).Compare(job, outputs(got), outputs(c.want), marker); slices.Contains(c.right, got) != (err == nil) {
					t.Errorf("%s of %s: for %s, got %v", c.kernel, c.x, got, err)
				}
			}
		}
	})
}

// The keys of items 1 and 2 are a near tie, and so are those of 3 and 4.
func TestOnlyNearTiesMaySwap(t *testing.T) {
	s, err := project.Load("testdata/collide.yaml")
	gputest.Must(t, err)
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		if isGo(dev) || strings.HasSuffix(t.Name(), "-as-gpu") {
			return // each of many runs would take the go command, and the plan makes no difference
		}
		for name, results := range map[string]map[string]bool{
			"ranks": {"0,1,2,3,4": true, "0,2,1,4,3": true, "1,0,2,3,4": false, "0,1,1,3,4": false},
			"least": {"0,1": true, "0,2": true, "1,0": false, "0,3": false},
		} {
			k, err := s.Kernel(name)
			gputest.Must(t, err)
			in, err := recipe.Gather(k, recipe.Request{Given: map[string]string{"x": "0,1,1.0000001,2,2"}}, recipe.Scale{})
			gputest.Must(t, err)
			job, err := in.Job(dev)
			gputest.Must(t, err)
			marker, want := deviceMarker(s, dev, k), "0,1,2,3,4"
			for got, right := range results {
				gotten, _ := values.Parse(ir.Int32, got)
				wanted, _ := values.Parse(ir.Int32, want[:len(got)])
				if err := recipe.Signature(k).Compare(job, [][]byte{nil, gotten.Data}, [][]byte{nil, wanted.Data}, marker); right != (err == nil) {
					t.Errorf("%s: for %s, got %v", name, got, err)
				}
			}
		}
	})
}

// Each key is a near tie with its neighbours, so every place may change, but no item goes far.
func TestDenseKeysKeepTheirOrder(t *testing.T) {
	const n = 3000
	s, err := project.Load("testdata/collide.yaml")
	gputest.Must(t, err)
	k, err := s.Kernel("ranks")
	gputest.Must(t, err)
	listed := func(element func(i int) any) string {
		return strings.Join(gputest.Make(n, func(i int) string { return fmt.Sprint(element(i)) }), ",")
	}
	places := func(place func(i int) any) [][]byte {
		array, err := values.Parse(ir.Int32, listed(place))
		gputest.Must(t, err)
		return [][]byte{nil, array.Data}
	}
	gputest.Each(t, func(t *testing.T, dev *gpu.Device) {
		if isGo(dev) || strings.HasSuffix(t.Name(), "-as-gpu") {
			return
		}
		in, err := recipe.Gather(k, recipe.Request{Given: map[string]string{"x": listed(func(i int) any { return float64(i) * 2e-5 })}}, recipe.Scale{})
		gputest.Must(t, err)
		job, err := in.Job(dev)
		gputest.Must(t, err)
		for apart, right := range map[int]bool{2: true, 500: false, n: false} {
			turned := places(func(i int) any { return i/apart*apart + apart - 1 - i%apart })
			if err := recipe.Signature(k).Compare(job, turned, places(func(i int) any { return i }), deviceMarker(s, dev, k)); right != (err == nil) {
				t.Errorf("with each %d items reversed, got %v", apart, err)
			}
		}
	})
}
