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
}

// A definition is a kernel, function, type or macro, with one text.
type definition struct {
	name, text string
	words      []string
	needs      []*definition
	units      []int // those that see it, in order
	part       part
}

// A File gathers units. Its zero value has none.
type File struct {
	choices     []choice      // by unit
	definitions []*definition // each after those that it first needed
	byText      map[string]*definition
}

// Add takes the units in the order of their variants.
func (m *File) Add(u Unit) {
	if m.choices == nil {
		m.byText = map[string]*definition{}
	}
	seen := map[string]*definition{}
	var visit func(name string, lines []string) *definition
	visit = func(name string, lines []string) *definition {
		d := m.intern(name, lines)
		for _, word := range d.words {
			if _, ok := seen[word]; !ok {
				seen[word] = nil // as a definition mentions its own name
				if text := u.Define(word); text != nil {
					seen[word] = visit(word, text)
				}
			}
			if seen[word] != nil && !slices.Contains(d.needs, seen[word]) {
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
		m.byText[key] = &definition{name: name, text: clayout.Format(lines), words: clayout.Words(lines...)}
	}
	return m.byText[key]
}
