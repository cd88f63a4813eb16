// Package merge makes one C file of a kernel's variants and plans. Each definition that they have in common
// stands once, under a condition on KG_VARIANT and KG_PLAN where it needs one.
package merge

import (
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/target/clayout"
)

// A Unit is what one compile takes from a file: some kernels, and all that they mention.
type Unit struct {
	Variant, Plan int
	Kernels       [][]string
	Define        func(word string) []string // no lines for a word that needs no definition
	Reaches       map[string]Reach           // of what mentions a size, or a constant of the plan
}

// A Reach is how far beyond its own units a definition would still compile.
type Reach int

// The reaches.
const (
	Anywhere Reach = iota
	SameVariant
	SamePlan
)

// A definition is a kernel, function, type or macro, with one text.
type definition struct {
	name, text string
	needs      []*definition
	units      []int // those that see it, in order
	reach      Reach
	part       part
}

// A File gathers units. Its zero value has none.
type File struct {
	choices     []choice      // by unit
	definitions []*definition // each after those that it first needed
	byText      map[string]*definition
	byName      map[string][]*definition
}

// Add takes the units in the order of their variants.
func (m *File) Add(u Unit) {
	if m.choices == nil {
		m.byText, m.byName = map[string]*definition{}, map[string][]*definition{}
	}
	seen := map[string]*definition{}
	var visit func(name string, lines []string) *definition
	visit = func(name string, lines []string) *definition {
		d := m.intern(name, lines)
		for _, word := range clayout.Words(lines...) {
			if _, ok := seen[word]; !ok {
				seen[word] = nil // as a definition mentions its own name
				if text := u.Define(word); text != nil {
					seen[word] = visit(word, text)
				}
			}
			if d.reach = max(d.reach, u.Reaches[word]); seen[word] != nil && !slices.Contains(d.needs, seen[word]) {
				d.needs = append(d.needs, seen[word])
			}
		}
		if d.units = append(d.units, len(m.choices)); len(d.units) == 1 {
			m.definitions = append(m.definitions, d)
		}
		return d
	}
	for _, kernel := range u.Kernels {
		visit("", kernel)
	}
	m.choices = append(m.choices, choice{u.Variant, u.Plan})
}

func (m *File) intern(name string, lines []string) *definition {
	key := strings.Join(lines, "\n")
	if m.byText[key] == nil {
		d := &definition{name: name, text: clayout.Format(lines)}
		if name == "" {
			d.reach = SamePlan
		} else if strings.Contains(key, " EXTENSION ") { // a device that lacks it can still run the other variants
			d.reach = SameVariant
		}
		m.byText[key], m.byName[name] = d, append(m.byName[name], d)
	}
	return m.byText[key]
}

// widen shows a definition to more units where that is harmless, so that it needs a simpler condition or none.
func (m *File) widen(d *definition) {
	var all, ofVariants []int
	for unit, c := range m.choices {
		all = append(all, unit)
		if slices.ContainsFunc(d.units, func(own int) bool { return m.choices[own].variant == c.variant }) {
			ofVariants = append(ofVariants, unit)
		}
	}
	fits := func(units []int) bool {
		for _, unit := range units {
			sees := func(other *definition) bool { return slices.Contains(other.units, unit) }
			clashes := func(other *definition) bool { return other != d && sees(other) }
			lacks := func(need *definition) bool {
				return !slices.ContainsFunc(d.needs, func(other *definition) bool { return other.name == need.name && sees(other) })
			}
			if slices.ContainsFunc(m.byName[d.name], clashes) || slices.ContainsFunc(d.needs, lacks) {
				return false
			}
		}
		return true
	}
	// Another variant could combine its needs in a new way.
	alike := !slices.ContainsFunc(d.needs, func(need *definition) bool { return len(need.units) < len(all) })
	if d.reach == Anywhere && alike && fits(all) {
		d.units = all
	} else if d.reach <= SameVariant && fits(ofVariants) {
		d.units = ofVariants
	}
}
