package plan

import (
	"maps"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// Generated code holds no line of the spec, which any comment would move, but numbered sites.
// Site 0 is the kernel itself, then come its Sites, its Places, and then its examples.

// Lines gives the line of each site.
func (k *Kernel) Lines() []int {
	lines := append([]int{k.Name.Pos.Line}, k.Sites...)
	for _, place := range k.Places {
		lines = append(lines, place.Line)
	}
	for _, example := range k.Test.Examples {
		lines = append(lines, example.Pos.Line)
	}
	return lines
}

// PlaceNames gives the sites that are in Go files their file, line and column.
func (k *Kernel) PlaceNames() (names map[int]string) {
	for i, place := range k.Places {
		if names == nil {
			names = map[int]string{}
		}
		names[1+len(k.Sites)+i] = place.String()
	}
	return names
}

// SetSites takes lines in any order, and with repeats.
func (k *Kernel) SetSites(lines []int) { k.Sites = slices.Compact(slices.Sorted(slices.Values(lines))) }

// Site numbers a line that is among the Sites.
func (k *Kernel) Site(line int) int {
	i, _ := slices.BinarySearch(k.Sites, line)
	return 1 + i
}

// linesOfRounds lists those that a race could be on.
func linesOfRounds(program *ir.Program) (lines []int) {
	ir.Walk(program.Work().Body, func(s ir.Stmt) {
		if rounds := ir.RoundsOf(s); rounds != nil {
			lines = append(lines, rounds.Line)
			ir.Walk(ir.Inner(s), func(s ir.Stmt) {
				if line, ok := s.(*ir.Line); ok {
					lines = append(lines, line.Pos.Line)
				}
			})
		}
	})
	return lines
}

// numberSites replaces the line that the front end has left in each check and step by its site.
func (k *Kernel) numberSites() {
	lines, places := map[*int]int{}, map[*int]diag.Pos{} // by the field that holds the site
	for _, v := range k.Variants {
		for i, step := range v.steps {
			if step.Site != 0 {
				lines[&v.steps[i].Site] = step.Site
			}
		}
		for _, line := range linesOfRounds(v.Twin) {
			lines[&line] = line
		}
		programs := []*ir.Program{v.Twin}
		for _, p := range v.Plans {
			programs = append(programs, p.Program)
		}
		for _, program := range programs {
			for _, f := range append(program.Funcs(), program.Stages()...) {
				ir.Walk(f.Body, func(s ir.Stmt) {
					if check, ok := s.(*ir.Check); ok && check.Place.File != "" {
						places[&check.Site] = check.Place
					} else if ok {
						lines[&check.Site] = check.Site
					}
				})
			}
		}
	}
	k.SetSites(slices.Collect(maps.Values(lines)))
	for site, line := range lines {
		*site = k.Site(line)
	}
	k.Places = slices.Compact(slices.SortedFunc(maps.Values(places), diag.Pos.Compare))
	for site, place := range places {
		i, _ := slices.BinarySearchFunc(k.Places, place, diag.Pos.Compare)
		*site = 1 + len(k.Sites) + i
	}
}
