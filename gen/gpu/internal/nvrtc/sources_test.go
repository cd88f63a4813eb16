//go:build linux && !kerngen_goonly

package nvrtc_test

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/bits"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/nvrtc"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/gen/internal/measure"
	"github.com/kerngen/kerngen/gen/internal/plan/plantest"
	"github.com/kerngen/kerngen/gen/internal/project"
)

var everyPlan = flag.Bool("every", false, "compile every plan for every variant, and optimise and assemble it")

func hopperCompiler(t *testing.T) (*nvrtc.Compiler, nvrtc.Target) {
	t.Helper()
	c, err := nvrtc.Find(0)
	gputest.Need(t, err)
	target, err := c.Target(90)
	gputest.Must(t, err)
	return c, target
}

// Without a GPU nothing runs the CUDA sources, so each is at least compiled: as it stands, and
// for every plan that CUDA may choose. Variants that have the same passes share their plans out.
func TestGeneratedSourcesCompile(t *testing.T) {
	c, target := hopperCompiler(t)
	quick := []string{"--Ofast-compile=max", "--minimal"}
	if _, err := c.Compile(driver.Program{Text: "\n", Options: quick}, target); err != nil || *everyPlan { // err before NVRTC 12.9
		quick = nil
	}
	for _, folder := range []string{"../../../../specs", "../../../internal/e2e/testdata/suite", "../../../internal/e2e/testdata/godata"} {
		paths, err := filepath.Glob(folder + "/*.yaml")
		if err != nil || len(paths) == 0 {
			t.Fatalf("no specs in %s: %v", folder, err)
		}
		for _, path := range paths {
			spec, err := project.Load(path)
			gputest.Must(t, err)
			for _, planned := range spec.Kernels {
				if planned.Source != nil {
					continue
				}
				t.Run(filepath.Base(folder)+"/"+planned.Name.Text, func(t *testing.T) {
					t.Parallel()
					k, err := measure.WithSources(planned)
					gputest.Must(t, err)
					compileEachPlan(t, c, target, k, quick)
				})
			}
		}
	}
}

// Compile time grows faster than the code, so a second unrolled copy of a large window costs many seconds.
func TestUnlikelyItemsAreNotUnrolled(t *testing.T) {
	c, target := hopperCompiler(t)
	target.PTX = true
	products := func(ending string) int {
		k, err := measure.WithSources(plantest.Plan(t, `op: stencil, shape: [h, w], args: {h: int, w: int, x: "window [11][11]float32", y: "out []float32"}, `+
			`body: "for i := range 11 { for j := range 11 { y = fma(y, x[i][j], 1) } }`+ending+`"`))
		gputest.Must(t, err)
		ptx, err := c.Compile(driver.Program{Text: k.CUDA}, target)
		gputest.Must(t, err)
		return strings.Count(string(ptx.Image), "fma.rn.f32")
	}
	if without, with := products(""), products("; if unlikely(y < 0) { y = x[0][0] }"); without < 11*11 || with > without+1 {
		t.Errorf("an unlikely branch takes the code from %d products to %d", without, with)
	}
}

// ptxas 13.0 passes cvt.tf32 half of the word that a conversion to a pair gives, and half of some other register.
func TestRoundingsThatClashAreKeptApart(t *testing.T) {
	c, target := hopperCompiler(t)
	target.PTX = true
	for body, want := range map[string]bool{"y = toTFloat32(x)": true, "y = toTFloat32(toBFloat16(x))": false} {
		k, err := measure.WithSources(plantest.Plan(t, `op: map, args: {x: "in []float32", y: "out []float32"}, body: `+body))
		gputest.Must(t, err)
		ptx, err := c.Compile(driver.Program{Text: k.CUDA}, target)
		gputest.Must(t, err)
		if got := strings.Contains(string(ptx.Image), "cvt.rn.tf32"); got != want {
			t.Errorf("%s: that it uses cvt.tf32 is %v, want %v", body, got, want)
		}
	}
}

var defaultPlan = regexp.MustCompile(`#\s*define KG_PLAN (\d+)`)

func entriesOf(v launch.Variant) (entries string) {
	for _, plan := range v.Plans {
		for _, pass := range plan.Passes {
			entries += pass.Entry + " "
		}
	}
	return entries
}

func compileEachPlan(t *testing.T, c *nvrtc.Compiler, target nvrtc.Target, k *launch.Kernel, options []string) {
	groups := map[string][]int{}
	for i, v := range k.Variants {
		groups[entriesOf(v)] = append(groups[entriesOf(v)], i)
	}
	for i, v := range k.Variants {
		selector := fmt.Sprintf("#define KG_VARIANT %d\n", i)
		if v.Type != "float32" && strings.Contains(k.CUDA, "kg_add_global_f64") {
			checkMaxwell(t, c, target, selector+k.CUDA)
		}
		preambles := preambles(t, k, v, target.Features(c.Release(), 132).MaxCluster)
		if len(preambles) == 0 {
			t.Errorf("variant %d has no plan for CUDA", i)
		}
		indexes, alike := slices.Sorted(maps.Keys(preambles)), groups[entriesOf(v)]
		for turn, index := range indexes {
			preamble, share := preambles[index], min(len(alike), len(indexes))
			if turn%share != slices.Index(alike, i)%share && !*everyPlan {
				continue
			}
			if preamble = selector + preamble; i == 0 && defaultPlan.FindStringSubmatch(k.CUDA)[1] == fmt.Sprint(index) {
				preamble = ""
			}
			specific := strings.HasPrefix(v.Plans[index].When, "$tensorCores >= 2")
			check := compile
			if specific && strings.Contains(t.Name(), "/specs/") {
				check = compileOverlapped
			}
			if err := check(c, target, driver.Program{Text: preamble + k.CUDA, Options: options, Specific: specific}); err != nil {
				t.Errorf("%s%v", preamble, err)
			}
		}
	}
}

var (
	inlinePTX = regexp.MustCompile(`(?s)// begin inline asm(.*?)// end inline asm`)
	numbered  = regexp.MustCompile(`(%[a-z]+|\s-?|\+)\d+`)
	assembled sync.Map // of inline PTX, without the numbers of its registers and constants
)

// compile leaves out the assembler, which takes three quarters of the time, unless
// the source has inline PTX that it has not seen. Nothing else checks that text.
func compile(c *nvrtc.Compiler, target nvrtc.Target, p driver.Program) error {
	isNew := *everyPlan
	if !isNew {
		target.PTX = true
		ptx, err := c.Compile(p, target)
		if err != nil {
			return err
		}
		for _, match := range inlinePTX.FindAllSubmatch(ptx.Image, -1) {
			_, seen := assembled.LoadOrStore(string(numbered.ReplaceAll(match[1], nil)), true)
			isNew = isNew || !seen
		}
	}
	if !isNew {
		return nil
	}
	target.PTX = false
	_, err := c.Compile(p, target)
	return err
}

// compileOverlapped fails if ptxas makes each wgmma wait for the one before, which costs a tenth of the speed.
func compileOverlapped(c *nvrtc.Compiler, target nvrtc.Target, p driver.Program) error {
	target.Report, p.Options = true, nil
	result, err := c.Compile(p, target)
	if remark := regexp.MustCompile(`.*Performance Loss.*`).FindString(result.Log); remark != "" {
		return errors.New(remark)
	}
	return err
}

// checkMaxwell takes a source's branches for sm_50, which NVRTC 13 cannot target and which has no atomic addition of doubles.
func checkMaxwell(t *testing.T, c *nvrtc.Compiler, target nvrtc.Target, source string) {
	target.PTX = true
	ptx, err := c.Compile(driver.Program{Text: strings.Replace(source, "(__CUDA_ARCH__ / 10)", "50", 1)}, target)
	if text := string(ptx.Image); err != nil || !strings.Contains(text, ".cas.b64") || regexp.MustCompile(`(atom|red)\S*\.add\.f64`).MatchString(text) {
		t.Errorf("for sm_50, doubles are not added by compare-and-swap (%v)", err)
	}
}

// preambles tries many launches, and returns the launcher's lines for each plan that one of them chooses.
func preambles(t *testing.T, k *launch.Kernel, v launch.Variant, cluster int64) map[int]string {
	steps, err := exact.NewProgram(v.Steps)
	gputest.Must(t, err)
	found := map[int]string{}
	for _, device := range []struct{ scratch, cluster, tensorCores int64 }{{256 << 20, cluster, 2}, {256 << 20, 0, 1}, {1, 0, 0}} {
		for size := int64(3); size < 1<<24; size = min(size+size/4+1, 1<<bits.Len64(uint64(size))) {
			for _, items := range []int64{1, size, 1 << 33} {
				known := map[string]int64{
					"$shuffles": 1, "$progress": 1, "$manyRegisters": 1, "$cpu": 0, "$units": 132, "$maxBlock": 1024, "$maxShared": 48 << 10,
					"$scratchLimit": device.scratch, "$maxCluster": device.cluster, "$items": items,
					"$tensorCores": device.tensorCores, "$pairedMin": device.tensorCores / 2, "$maxDynamic": 227 << 10, "$aligned": 1<<62 - 1,
				}
				for i, open := range k.Sizes {
					known[open.Name] = cmp.Or(int64(v.Sizes[i]), min(max(size, int64(open.Min)), int64(open.Max)))
				}
				derived, refusal := steps.Run(known)
				head := ""
				for _, step := range v.Steps {
					if refusal == nil && step.Name != "" {
						head += fmt.Sprintf("#define %s %d\n", step.Name, derived[0])
						known[step.Name], derived = derived[0], derived[1:]
					}
				}
				for index, plan := range v.Plans {
					if lines, ok := choose(t, plan, maps.Clone(known), size); ok && refusal == nil {
						found[index] = cmp.Or(found[index], fmt.Sprintf("#define KG_PLAN %d\n%s", index, head+lines))
						break
					}
				}
			}
		}
	}
	return found
}

// choose works out a plan's constants, and then its condition, which may use them.
// A launch that overflows chooses nothing.
func choose(t *testing.T, plan launch.Plan, known map[string]int64, size int64) (lines string, chosen bool) {
	for _, constant := range plan.Constants {
		name, source, _ := strings.Cut(constant, " = ")
		value, ok := evaluate(t, source, known, size)
		if !ok {
			return "", false
		}
		known["$"+name] = value
		lines += fmt.Sprintf("#define %s %d\n", name, value)
	}
	holds, ok := evaluate(t, cmp.Or(plan.When, "1"), known, size)
	return lines, ok && holds != 0
}

var parsed sync.Map // formulas by their text

// evaluate takes a name that is not known, such as an extent, to have the value other.
func evaluate(t *testing.T, source string, known map[string]int64, other int64) (value int64, ok bool) {
	stored, ok := parsed.Load(source)
	if !ok {
		f, err := formula.Parse(source)
		gputest.Must(t, err)
		stored, _ = parsed.LoadOrStore(source, f)
	}
	f := stored.(*formula.Formula).Fold(known)
	rest := map[string]int64{}
	for _, name := range f.Names() {
		rest[name] = other
	}
	return f.Fold(rest).Constant()
}
