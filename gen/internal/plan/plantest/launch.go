package plantest

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/plan/device"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
	"github.com/kerngen/kerngen/gen/internal/target/opencl"
)

// devices has each kind of device, and for OpenCL the least that a GPU offers.
var devices = map[string]struct {
	kind   device.Kind
	limits string
}{
	"sm_90":  {cuda.GPU, "$units=132 $maxBlock=1024 $maxShared=49152 $maxCluster=8 $tensorCores=2 $pairedMin=1 $maxDynamic=232448 $aligned=255"},
	"sm_75":  {cuda.GPU, "$units=40 $maxBlock=1024 $maxShared=49152 $maxCluster=0 $tensorCores=0 $pairedMin=0"},
	"sm_80":  {cuda.GPU, "$units=108 $maxBlock=1024 $maxShared=49152 $maxCluster=0 $tensorCores=1 $pairedMin=0 $maxDynamic=101376 $aligned=255"},
	"opencl": {opencl.GPU, "$units=8 $maxBlock=256 $maxShared=32768 $pairedMin=0"},
	"cpu":    {opencl.CPU, "$units=4 $maxBlock=4096 $maxShared=524288"},
}

// settings expands a text such as "N=1,2 $items=3" into each combination.
func settings(text string) []map[string]int64 {
	all := []map[string]int64{{}}
	for word := range strings.FieldsSeq(text) {
		name, list, _ := strings.Cut(word, "=")
		var grown []map[string]int64
		for number := range strings.SplitSeq(list, ",") {
			value, err := strconv.ParseInt(number, 10, 64)
			if err != nil {
				panic(err)
			}
			for _, old := range all {
				grown = append(grown, maps.Clone(old))
				grown[len(grown)-1][name] = value
			}
		}
		all = grown
	}
	return all
}

// launch takes the first plan that holds, and fails unless there is one that keeps to the device's limits.
// It returns the passes that run, and all that formulas can name, with each pass's blocks under its name.
func launch(t *testing.T, v *plan.Variant, name string, given map[string]int64) (passes []string, known map[string]int64) {
	t.Helper()
	known = settings("$scratchLimit=268435456 $device=0 $round=0 " + devices[name].limits)[0]
	maps.Copy(known, devices[name].kind.Facts())
	maps.Copy(known, given)
	eval := func(f *formula.Formula) int64 {
		n, ok := f.Fold(known).Constant()
		if !ok || n < 0 {
			t.Fatalf("%s %s %v: %s is %s", name, v.Type, given, f, f.Fold(known))
		}
		return n
	}
	for axis, extent := range v.Kernel.Shape {
		known[fmt.Sprint("$extent", axis)], known["$items"] = eval(extent.Formula), eval(plan.Product(v.Kernel.Shape))
	}
	for _, p := range v.Plans {
		before := maps.Clone(known)
		for _, constant := range p.Constants {
			known["$"+constant.Name] = eval(constant.Value)
		}
		if eval(p.When) == 0 {
			known = before
			continue
		}
		for _, value := range p.Values {
			known["$"+value.Name] = eval(value.Value)
		}
		if p.Scratch != nil {
			known["scratch"] = eval(p.Scratch)
		}
		for _, pass := range p.Passes {
			if known[pass.Name] = eval(pass.Groups); known[pass.Name] > 0 {
				passes = append(passes, pass.Name)
			}
			if block := eval(pass.Block); block < 1 || block > known["$maxBlock"] || known[pass.Name] >= 1<<31 || known["scratch"] > known["$scratchLimit"] {
				t.Errorf("%s %s: pass %s exceeds a limit in %v", name, v.Type, pass.Name, known)
			}
		}
		return passes, known
	}
	t.Fatalf("%s %s %v: no plan holds", name, v.Type, given)
	return nil, nil
}

// Chooses takes a table from launches, such as "sm_90 N=1,2", to the passes that they run, and then any constants as in "TEAM=1".
func Chooses(t *testing.T, kernel string, table map[string]string) {
	t.Helper()
	v := Plan(t, kernel).Variants[0]
	for asked, want := range table {
		name, rest, _ := strings.Cut(asked, " ")
		for _, given := range settings(rest) {
			got, known := launch(t, v, name, given)
			for word := range strings.FieldsSeq(want) {
				if constant, _, ok := strings.Cut(word, "="); ok {
					got = append(got, fmt.Sprint(constant, "=", known["$"+constant]))
				}
			}
			if !slices.Equal(got, strings.Fields(want)) {
				t.Errorf("%s %v: got %q, want %s", name, given, got, want)
			}
		}
	}
}

// Holds launches each variant on each kind of device with each setting. A rule is a formula, which may also name
// the bytes of T, a pass for its blocks, and scratch. It must hold wherever the plan has its names, and apply somewhere.
func Holds(t *testing.T, kernel, given string, rules ...string) {
	t.Helper()
	var launches []map[string]int64
	for _, v := range Plan(t, kernel).Variants {
		for name := range devices {
			for _, setting := range settings(fmt.Sprint(given, " bytes=", ir.Scalar(v.Type).Bytes)) {
				_, known := launch(t, v, name, setting)
				launches = append(launches, known)
			}
		}
	}
	for _, rule := range rules {
		f, applies := ir.Formula("%s", rule), false
		for _, known := range launches {
			if slices.ContainsFunc(f.Names(), func(name string) bool { _, ok := known[name]; return !ok }) {
				continue
			}
			if applies = true; f.Fold(known).String() != "1" {
				t.Errorf("%s does not hold in %v", rule, known)
				break
			}
		}
		if !applies {
			t.Errorf("%s never applies", rule)
		}
	}
}
