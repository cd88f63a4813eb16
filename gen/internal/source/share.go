package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/ctext"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/dialect"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

// Share puts those kernels of a spec in one CUDA module that keep state in the
// same variables, since each module has its own copy of them.
func Share(kernels []*plan.Kernel) (errs diag.List) {
	byFile := map[string][]*plan.Kernel{}
	for _, k := range kernels {
		if k.HandWritten != nil && k.Source.CUDA.File.Text != "" {
			path := ctext.Resolve(cudaFile(k.Variants[0], &errs).folder, k.Source.CUDA.File.Text)
			byFile[path] = append(byFile[path], k)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		if kernels := byFile[path]; len(kernels) > 1 {
			for _, group := range groups(kernels, &errs) {
				join(group, &errs)
			}
		}
	}
	return errs
}

func cudaFile(v *plan.Variant, errs *diag.List) *file {
	return newFile(v, evaluateConsts(v, errs), dialect.CUDA, errs)
}

// A variable is one that outlives a launch.
type variable struct{ name, place string }

// stateOf lists the variables that an entry reaches, and adds to changed those that are more than a table to it.
func stateOf(u *ctext.Unit, entry string, changed map[variable]bool) (reached []variable) {
	decls, macros := u.Decls(), u.Macros()
	code, used := ctext.Reach(decls, macros, entry)
	globals := slices.DeleteFunc(ctext.Variables(decls, macros, "__device__", "__managed__"), func(v ctext.Variable) bool {
		return !used[v.Name.Text]
	})
	for _, v := range slices.Concat(globals, ctext.Statics(code)) {
		if v.IsConst() || ctext.Expands(v.Type, macros, "__constant__", "__shared__") {
			continue
		}
		found := variable{v.Name.Text, shortPos(u.Lines[v.Name.Line].Pos())}
		reached = append(reached, found)
		changed[found] = changed[found] || !v.Initialised || v.MayWrite(code)
	}
	return reached
}

// groups lists the sets of kernels that changing variables link, in the spec's order.
func groups(kernels []*plan.Kernel, errs *diag.List) (sets [][]*plan.Kernel) {
	reached, changed := make([][]variable, len(kernels)), map[variable]bool{}
	set := make([]int, len(kernels))
	for i, k := range kernels {
		f := cudaFile(k.Variants[0], errs)
		reached[i], set[i] = stateOf(f.unit(), f.code.BareName(), changed), i
	}
	for i, k := range kernels {
		for j, earlier := range kernels[:i] {
			link := slices.IndexFunc(reached[i], func(v variable) bool {
				return changed[v] && slices.Contains(reached[j], v) && (!fills(k.Source, v.name) || !fills(earlier.Source, v.name))
			})
			if link < 0 || set[i] == set[j] {
				continue
			}
			if !canShare(earlier, k, reached[i][link], errs) {
				return nil
			}
			from, to := set[i], set[j]
			for member := range set {
				if set[member] == from {
					set[member] = to
				}
			}
		}
	}
	sets = make([][]*plan.Kernel, len(kernels))
	for i, k := range kernels {
		sets[set[i]] = append(sets[set[i]], k)
	}
	return slices.DeleteFunc(sets, func(set []*plan.Kernel) bool { return len(set) < 2 })
}

// canShare reports whether one module can serve two kernels, and else why not.
func canShare(earlier, k *plan.Kernel, v variable, errs *diag.List) bool {
	switch {
	case !slices.Equal(slices.Sorted(maps.Keys(builds(k, errs))), slices.Sorted(maps.Keys(builds(earlier, errs)))):
		errs.Addf(k.Name.Pos, "%s and %s both use the variable %s at %s, and cannot share it, since they are compiled differently; "+
			"give them the same type, sizes, consts, tune, math and options, or put them in separate specs for a copy each",
			earlier.Name.Text, k.Name.Text, v.name, v.place)
	case isTuned(k) || isTuned(earlier):
		errs.Addf(k.Name.Pos, "%s and %s share the variable %s at %s, so neither can have tuned values for a CUDA device; put those under tune in both",
			earlier.Name.Text, k.Name.Text, v.name, v.place)
	default:
		return true
	}
	return false
}

func isTuned(k *plan.Kernel) bool {
	return slices.ContainsFunc(k.HandWritten.Kernel.Devices, func(device string) bool { return strings.HasPrefix(device, "cuda/") })
}

// builds lists a kernel's variants by all that the compiler is given, less the entry.
func builds(k *plan.Kernel, errs *diag.List) map[string]int {
	variants := map[string]int{}
	for i, v := range k.Variants {
		var key strings.Builder
		fmt.Fprintf(&key, "%q %q\n", k.HandWritten.CUDAOptions, v.OpenSizes())
		f := cudaFile(v, errs)
		for _, line := range f.body(f.unit()) {
			key.WriteString(line.Text + "\n")
		}
		variants[key.String()] = i
	}
	return variants
}

// join gives the kernels one source for each variant, which checks all of their entries.
func join(kernels []*plan.Kernel, errs *diag.List) {
	var names []string
	variants := make([]map[string]int, len(kernels))
	for i, k := range kernels {
		if variants[i] = builds(k, errs); i > 0 {
			names = append(names, "KG_ENTRY"+launch.MemberSuffix(i))
		}
		for _, slot := range k.Source.Slots {
			if name := "&" + slot.Name.Text; slot.Constant && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	for key, variant := range variants[0] {
		first := cudaFile(kernels[0].Variants[variant], errs)
		unit := first.unit()
		lines := first.body(unit)
		for i, k := range kernels {
			lines = append(lines, cudaFile(k.Variants[variants[i][key]], errs).checks(unit, i)...)
		}
		text := ctext.Print(lines, first.folder)
		for i, k := range kernels {
			k.HandWritten.Module, k.HandWritten.Member = names, i
			k.HandWritten.Kernel.Variants[variants[i][key]].CUDA = text
		}
	}
}
