package spec

import (
	"math/big"
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// A Test says how to try a kernel out.
type Test struct {
	Ranges    []Range
	Examples  []Example
	Compare   []Comparison
	Tolerance float64 // 0 leaves it to the types
}

// A Range bounds an argument's made-up values: from Min to Max, or else to the
// indexes of another argument.
type Range struct {
	Name, Min, Max, Index Word
}

// A Comparison says what stays the same of an output that depends on the order of the items.
type Comparison struct {
	Name, How Word
}

// The ways to compare.
const (
	Elementwise = "elementwise"
	Sorted      = "sorted"
)

// Compared is the way to compare an output, or empty.
func (t *Test) Compared(name string) string {
	if i := slices.IndexFunc(t.Compare, func(c Comparison) bool { return c.Name.Text == name }); i >= 0 {
		return t.Compare[i].How.Text
	}
	return ""
}

// An Example is inputs, and the outputs that they must give.
type Example struct {
	Pos        diag.Pos
	Type, Body Word // empty for all of the kernel's
	In, Out    []Given
}

// A Given holds an argument's elements, as in 1,2,3.
type Given struct {
	Name, Values Word
}

// Argument is the name, less that of any field.
func (r Range) Argument() string {
	name, _, _ := strings.Cut(r.Name.Text, ".")
	return name
}

// Range returns that of an argument or of a field, as in p.Mass. A field that has none takes that of what it lies in. It may be nil.
func (t *Test) Range(name string) *Range {
	if i := slices.IndexFunc(t.Ranges, func(r Range) bool { return r.Name.Text == name }); i >= 0 {
		return &t.Ranges[i]
	} else if dot := strings.LastIndex(name, "."); dot >= 0 {
		return t.Range(name[:dot])
	}
	return nil
}

// HasRange reports whether an argument has one, or any of its fields.
func (t *Test) HasRange(name string) bool {
	return slices.ContainsFunc(t.Ranges, func(r Range) bool { return r.Argument() == name })
}

func (r *reader) test(node *yaml.Node) (t Test) {
	r.fields(node, "test", []field{
		{"ranges", func(n *yaml.Node) { t.Ranges = each(r, n, "ranges", r.valueRange) }},
		{"examples", func(n *yaml.Node) {
			for _, item := range r.oneOrMore(n) {
				t.Examples = append(t.Examples, r.example(item))
			}
		}},
		{"compare", func(n *yaml.Node) {
			t.Compare = each(r, n, "compare", func(e entry) Comparison {
				return Comparison{e.key, r.choice(e.value, "comparison", Elementwise, Sorted)}
			})
		}},
		{"tolerance", func(n *yaml.Node) {
			if word, value := r.number(n, "tolerance"); word.Text != "" && (value <= 0 || value >= 1) {
				r.errs.Addf(word.Pos, "tolerance is a relative error, above 0 and below 1")
			} else {
				t.Tolerance = value
			}
		}},
	})
	return t
}

func (r *reader) valueRange(e entry) Range {
	bounds, what := Range{Name: e.key}, "the range of "+e.key.Text
	var least, most float64
	before := len(r.errs)
	present := r.fields(e.value, what, []field{
		{"min", func(n *yaml.Node) { bounds.Min, least = r.bound(n, "min") }},
		{"max", func(n *yaml.Node) { bounds.Max, most = r.bound(n, "max") }},
		{"index", func(n *yaml.Node) { bounds.Index, _ = r.word(n, "index") }},
	})
	switch {
	case len(r.errs) > before:
	case present["min"] != present["max"] || present["min"] == present["index"]:
		r.errs.Addf(r.pos(e.value), "%s needs min and max, or else index", what)
	case least > most:
		r.errs.Addf(r.pos(e.value), "min %s is above max %s", bounds.Min.Text, bounds.Max.Text)
	}
	return bounds
}

var basePrefix = regexp.MustCompile(`^[-+]?0[xXoObB]`)

// bound reads a number, and turns an integer such as 0xff into decimal.
func (r *reader) bound(node *yaml.Node, what string) (Word, float64) {
	if basePrefix.MatchString(node.Value) {
		if n, ok := new(big.Int).SetString(node.Value, 0); ok && n.BitLen() <= 64 {
			value, _ := n.Float64()
			return Word{n.String(), r.pos(node)}, value
		}
	}
	return r.number(node, what)
}

func (r *reader) example(node *yaml.Node) Example {
	example := Example{Pos: r.pos(node)}
	before := len(r.errs)
	r.fields(node, "an example", []field{
		{"type", func(n *yaml.Node) { example.Type, _ = r.word(n, "type") }},
		{"body", func(n *yaml.Node) { example.Body, _ = r.word(n, "body") }},
		{"in", func(n *yaml.Node) { example.In = each(r, n, "in", r.given) }},
		{"out", func(n *yaml.Node) { example.Out = each(r, n, "out", r.given) }},
	})
	if example.Out == nil && len(r.errs) == before {
		r.errs.Addf(example.Pos, "an example needs what it must give, under out")
	}
	return example
}

func (r *reader) given(e entry) Given {
	return Given{e.key, Word{strings.Join(r.flatten(e.value, 0), ","), r.pos(e.value)}}
}

var yamlFloats = map[string]string{".nan": "NaN", ".inf": "+Inf", "+.inf": "+Inf", "-.inf": "-Inf"}

// flatten lists the values of nested lists in order.
func (r *reader) flatten(node *yaml.Node, depth int) (values []string) {
	if node.Kind != yaml.SequenceNode || depth > 4*maxDims {
		word, _ := r.word(node, "an element")
		r.refuseOctal(word)
		if special, ok := yamlFloats[strings.ToLower(word.Text)]; ok {
			word.Text = special
		}
		return []string{word.Text}
	}
	if r.spend(node) {
		for _, item := range node.Content {
			values = append(values, r.flatten(resolve(item), depth+1)...)
		}
	}
	return values
}

// checkExampleBodies holds the examples against the names of a kernel's bodies, if it has any.
func (r *reader) checkExampleBodies(k *Kernel, bodies []string) {
	for _, example := range k.Test.Examples {
		switch name := example.Body; {
		case name.Text == "" || slices.Contains(bodies, name.Text):
		case bodies == nil:
			r.errs.Addf(name.Pos, "the kernel has no named bodies")
		default:
			r.errs.Addf(name.Pos, "unknown body %q%s", name.Text, diag.Choices(name.Text, bodies))
		}
	}
}
