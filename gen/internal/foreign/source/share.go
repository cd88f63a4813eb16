package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/gen/internal/target"
	"github.com/kerngen/kerngen/gen/internal/target/cuda"
)

// Share looks after the variables that outlive a launch. It has the launches that use them ordered, and
// puts those kernels of a spec in one CUDA module that use the same ones, since each module has its own copy.
func (files *Files) Share(kernels []*plan.Kernel) (errs diag.List) {
	for _, d := range target.Dialects {
		byPath := map[string][]*file{}
		for _, k := range kernels {
			if k.HandWritten == nil {
				continue
			}
			// OpenCL has such variables from version 2.0, which a program must ask for.
			f := files.newFile(k.Variants[0], d, &errs)
			if f.code.File.Text != "" && (d == cuda.Dialect || strings.Contains(strings.Join(f.code.Options, " "), "-cl-std=")) {
				byPath[f.path()] = append(byPath[f.path()], f)
			}
		}
		for _, path := range slices.Sorted(maps.Keys(byPath)) {
			if d == cuda.Dialect {
				checkResets(byPath[path])
			}
			for _, group := range groups(byPath[path]) {
				join(group)
			}
		}
	}
	return errs
}

// A variable is one that outlives a launch.
type variable struct{ name, place string }

// A member is a kernel that may come to share a module.
type member struct {
	*file   // its first variant
	reached []variable
	builds  map[string]*file // its variants, by all that the compiler is given, less the entry
	leader  *member          // towards the one that stands for its group; nil in that one
}

// newMember adds to changed the variables that are more than a table to the kernel.
func newMember(first *file, changed map[variable]bool) *member {
	m, seen := &member{file: first, builds: map[string]*file{}}, map[*reading]bool{}
	for _, v := range first.Parent.Variants {
		f := first.files.newFile(v, first.dialect, first.errs)
		whole := f.whole()
		m.builds[fmt.Sprintf("%d %t %q %q %q %q", v.Kernel.Source.Arch, v.Kernel.Source.Specific, v.Parent.HandWritten.CUDAOptions, v.OpenSizes(), f.macros(), whole.digest())] = f
		if !seen[whole] {
			seen[whole], m.reached = true, append(m.reached, f.state(f.withoutHostCode(whole.unit), changed)...)
		}
	}
	return m
}

func (f *file) state(u *ctext.Unit, changed map[variable]bool) (reached []variable) {
	code, globals := u.Reach(f.entryIn(u))
	macros, use := u.Macros(), ctext.UseIn(code...)
	globals = slices.DeleteFunc(globals, func(v ctext.Variable) bool {
		return f.isCUDA() && !ctext.Expands(v.Type, macros, "__device__", "__managed__")
	})
	for _, v := range slices.Concat(globals, ctext.Statics(code)) {
		if v.IsConst() || ctext.Expands(v.Type, macros, "__constant__", "__shared__", "__constant", "constant", "sampler_t") {
			continue
		}
		found := variable{v.Name.Text, shortPos(u.Lines[v.Name.Line].Pos())}
		reached = append(reached, found)
		changed[found] = changed[found] || !v.Initialised || use.MayWrite(v)
	}
	return reached
}

func (m *member) root() *member {
	if m.leader == nil {
		return m
	}
	m.leader = m.leader.root()
	return m.leader
}

// groups lists the sets of kernels that changing variables link, in the spec's order.
func groups(files []*file) (sets [][]*member) {
	members, changed := make([]*member, len(files)), map[variable]bool{}
	for i, f := range files {
		members[i] = newMember(f, changed)
	}
	keepers := map[variable]int{} // the first kernel that takes a variable as it finds it
	for i, m := range slices.Backward(members) {
		for _, v := range m.reached {
			if changed[v] && !fills(m.Kernel.Source, v.name) {
				keepers[v], m.Parent.HandWritten.Stateful = i, true
			}
		}
	}
	for i, m := range members {
		for _, v := range m.reached {
			if j, kept := keepers[v]; kept && members[j].root() != m.root() {
				if !canShare(members[min(i, j)], members[max(i, j)], v) {
					return nil
				}
				m.root().leader = members[j].root()
			}
		}
	}
	numbers := map[*member]int{}
	for _, m := range members {
		if _, known := numbers[m.root()]; !known {
			numbers[m.root()], sets = len(sets), append(sets, nil)
		}
		sets[numbers[m.root()]] = append(sets[numbers[m.root()]], m)
	}
	return slices.DeleteFunc(sets, func(set []*member) bool { return len(set) < 2 })
}

// canShare reports whether one module can serve two kernels, and else why not.
func canShare(earlier, later *member, v variable) bool {
	pos, first, second := later.Kernel.Name.Pos, earlier.Kernel.Name.Text, later.Kernel.Name.Text
	switch {
	case !later.isCUDA():
		later.errs.Addf(pos, "%s and %s both use the variable %s at %s, and cannot share it on OpenCL; "+
			"make it a parameter, or put them in separate specs for a copy each", first, second, v.name, v.place)
	case !slices.Equal(slices.Sorted(maps.Keys(later.builds)), slices.Sorted(maps.Keys(earlier.builds))):
		later.errs.Addf(pos, "%s and %s both use the variable %s at %s, and cannot share it, since they are compiled differently; "+
			"give them the same type, sizes, consts, tune, math, arch and options, or put them in separate specs for a copy each", first, second, v.name, v.place)
	case isTuned(later.Parent) || isTuned(earlier.Parent):
		later.errs.Addf(pos, "%s and %s share the variable %s at %s, so neither can have tuned values for a CUDA device; put those under tune in both",
			first, second, v.name, v.place)
	default:
		return true
	}
	return false
}

func isTuned(k *plan.Kernel) bool {
	return slices.ContainsFunc(k.HandWritten.Kernel.Devices, func(device string) bool { return strings.HasPrefix(device, "cuda/") })
}

// join gives the kernels one source for each variant, which checks all of their entries.
func join(members []*member) {
	var names []string
	named := map[string]bool{}
	for i, m := range members {
		if i > 0 {
			names = append(names, "KG_ENTRY"+launch.MemberSuffix(i))
		}
		for _, slot := range m.Kernel.Source.Slots {
			if name := "&" + slot.Name.Text; slot.Constant && !named[name] {
				named[name], names = true, append(names, name)
			}
		}
	}
	shareSites(members)
	for key, first := range members[0].builds {
		var files []*file
		for _, m := range members {
			files = append(files, m.builds[key])
		}
		unit := excerpt(first.whole().unit, files...)
		lines := first.body(unit)
		for i, f := range files {
			lines = append(lines, f.checks(unit, i)...)
		}
		text := ctext.Print(lines, first.folder)
		for i, f := range files {
			k := f.Parent.HandWritten
			k.Module, k.Member = names, i
			k.Kernel.Variants[slices.Index(f.Parent.Variants, f.Variant)].CUDA = text
			if i > 0 {
				f.SameCUDAAs = first.Variant
			}
		}
	}
}

// shareSites gives the kernels the same sites, as the one that is built first reports for all.
func shareSites(members []*member) {
	var lines []int
	for _, m := range members {
		lines = append(lines, m.Parent.Sites...)
	}
	for _, m := range members {
		k, described := m.Parent, m.Parent.HandWritten
		k.SetSites(lines)
		described.Kernel.Lines = k.Lines()
		for i, slot := range k.Source.Slots {
			described.Slots[i].Site = k.Site(slot.Pos.Line)
		}
	}
}
