package merge

import (
	"errors"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/target/clayout"
)

// A part is a place in a file. No definition needs one of a later part.
type part int

const (
	aliases part = iota
	helpers
	body
	combiners // the helpers that call the body
	kernels
)

func (d *definition) isOneLine() bool { return strings.Count(d.text, "\n") == 1 }

// usualPart goes by a definition's name and needs.
func (d *definition) usualPart() (p part) {
	for _, need := range d.needs {
		p = max(p, need.part)
	}
	switch isHelper := strings.HasPrefix(d.name, "kg_"); {
	case d.name == "":
		return kernels
	case isHelper && p >= body:
		return combiners
	case isHelper || !d.isOneLine() && strings.HasPrefix(d.name, "KG_"):
		return max(p, helpers)
	case strings.HasSuffix(d.name, "_fn") || strings.HasSuffix(d.name, "_type"):
		return max(p, body)
	}
	return p
}

// A section is neighbouring definitions that the same units see.
type section []*definition

// Text puts each definition after its needs, in as few sections as it can.
func (m *File) Text() (string, error) {
	for moved := true; moved; {
		moved = false
		for _, d := range m.definitions {
			part := d.usualPart()
			d.part, moved = part, moved || part != d.part
		}
	}
	var byPart [kernels + 1][]section
	for _, d := range m.definitions {
		sections := byPart[d.part]
		if i := slices.IndexFunc(sections, func(s section) bool { return slices.Equal(s[0].units, d.units) }); i >= 0 {
			sections[i] = append(sections[i], d)
		} else {
			byPart[d.part] = append(sections, section{d})
		}
	}
	slices.SortStableFunc(byPart[aliases], func(a, b section) int { return len(b[0].units) - len(a[0].units) })
	var text string
	placed := map[*definition]bool{}
	for _, pending := range byPart {
		var ordered []section
		for len(pending) > 0 {
			next := slices.IndexFunc(pending, func(s section) bool { return len(s.ready(placed)) == len(s) })
			if next < 0 {
				next = slices.IndexFunc(pending, func(s section) bool { return s.ready(placed) != nil })
			}
			if next < 0 {
				return "", errors.New("internal error, please report it: the variants' definitions have no common order")
			}
			ready := pending[next].ready(placed)
			for _, d := range ready {
				placed[d] = true
			}
			ordered, pending[next] = append(ordered, ready), slices.DeleteFunc(pending[next], func(d *definition) bool { return placed[d] })
			pending = slices.DeleteFunc(pending, func(s section) bool { return len(s) == 0 })
		}
		text += m.join(ordered)
	}
	return text, nil
}

// ready lists those definitions that can come next.
func (s section) ready(placed map[*definition]bool) (ready section) {
	here := map[*definition]bool{}
	for _, d := range s {
		if !slices.ContainsFunc(d.needs, func(need *definition) bool { return !placed[need] && !here[need] }) {
			ready, here[d] = append(ready, d), true
		}
	}
	if !slices.ContainsFunc(ready, func(d *definition) bool { return d.needs != nil || d.part != aliases }) {
		slices.SortFunc(ready, func(a, b *definition) int { return strings.Compare(a.text, b.text) })
	}
	return ready
}

// join chains sections with #elif while no unit sees two of them.
func (m *File) join(sections []section) string {
	var out strings.Builder
	var chain []int // the units that the open conditional has served
	for _, s := range sections {
		units, opening := s[0].units, "#elif "
		if chain != nil && meet(chain, units) {
			out.WriteString("#endif\n")
			chain = nil
		}
		if chain == nil {
			opening = "#if "
			out.WriteString("\n")
		}
		if len(units) < len(m.choices) {
			out.WriteString(clayout.Format([]string{opening + condition(m.choices, units)}))
			chain = append(chain, units...)
		}
		for i, d := range s {
			if i > 0 && (!d.isOneLine() || !s[i-1].isOneLine()) {
				out.WriteString("\n")
			}
			out.WriteString(d.text)
		}
	}
	if chain != nil {
		out.WriteString("#endif\n")
	}
	return out.String()
}
