package spec

import (
	"regexp"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/internal/textfile"
)

// MaxFileBytes is the size of the largest spec.
const MaxFileBytes = 4 << 20

// Read parses a spec. The file holds the kernels that have no errors, so that
// later stages can add theirs to the same report.
func Read(path string, data []byte) (*File, diag.List) {
	r := &reader{path: path}
	file := r.file(r.parse(data))
	return file, r.errs
}

// parse is nil after an error.
func (r *reader) parse(data []byte) *yaml.Node {
	if len(data) > MaxFileBytes {
		r.errs.Addf(diag.Start(r.path), "the spec is larger than %d MiB", MaxFileBytes>>20)
		return nil
	}
	source := textfile.Decode(data)
	r.lines = splitLines(source)
	return r.document(source)
}

func (r *reader) file(root *yaml.Node) *File {
	file := new(File)
	if root == nil {
		return file
	}
	r.declaresTypes = r.mayDeclareTypes(root)
	present := r.fields(root, "the spec", []field{
		{"version", r.version},
		{"header", func(n *yaml.Node) { file.Header = r.header(n) }},
		{"go", func(n *yaml.Node) { file.Go = r.words(n, "a Go file") }},
		{"funcs", func(n *yaml.Node) { file.Funcs = r.text(n, "funcs") }},
		{"tests", func(n *yaml.Node) { file.Tests = r.choice(n, "tests", "on", "off").Text == "on" }},
		{"kernels", func(n *yaml.Node) { file.Kernels = r.kernels(n) }},
	})
	if !present["kernels"] && len(r.errs) == 0 {
		r.errs.Addf(r.pos(root), "the spec needs a list under kernels")
	}
	return file
}

var typeKeyword = regexp.MustCompile(`\btype\b`)

// mayDeclareTypes looks ahead, since the kernels may come before the Go code.
func (r *reader) mayDeclareTypes(root *yaml.Node) bool {
	quiet := *r
	quiet.errs = nil
	return slices.ContainsFunc(quiet.mapping(root, ""), func(e entry) bool {
		return e.key.Text == "go" || e.key.Text == "funcs" && typeKeyword.MatchString(e.value.Value)
	})
}

func (r *reader) version(node *yaml.Node) {
	if v := r.count(node, "version"); v > 1 {
		r.errs.Addf(r.pos(node), "the spec is of version %d, and this kerngen reads version 1; upgrade kerngen", v)
	}
}

var (
	commentLines = regexp.MustCompile(`^(?:(?://.*)?(?:\n|$))*$`)
	commentSign  = regexp.MustCompile(`(?m)^// ?`)
)

// header also takes text that is written as a comment already.
func (r *reader) header(node *yaml.Node) string {
	const largest = 64 << 10
	word, ok := r.word(node, "header")
	if !ok {
		return ""
	}
	text := strings.Trim(textfile.Decode([]byte(node.Value)), "\n")
	switch {
	case len(text) > largest:
		r.errs.Addf(word.Pos, "the header is larger than %d KiB", largest>>10)
	case strings.ContainsFunc(text, func(c rune) bool { return c < ' ' && c != '\n' && c != '\t' || c == '\uFEFF' }):
		r.errs.Addf(word.Pos, "the header holds a control character, which no comment can")
	case commentLines.MatchString(text):
		return commentSign.ReplaceAllString(text, "")
	}
	return text
}

func (r *reader) kernels(node *yaml.Node) []*Kernel {
	if node.Kind != yaml.SequenceNode {
		r.errs.Addf(r.pos(node), `kernels must be a list; start each kernel with "- name:"`)
		return nil
	}
	var kernels []*Kernel
	for _, item := range r.oneOrMore(node) {
		// A mistake in shared text is listed once, so each kernel gets a list of its own.
		earlier := r.errs
		r.errs = nil
		if read := r.kernel(item); len(r.errs) == 0 {
			kernels = append(kernels, read...)
		}
		r.errs = append(earlier, r.errs...)
	}
	return kernels
}

// KernelName matches what a kernel can be called.
var KernelName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,99}$`)

var bodyName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,49}$`)

func (r *reader) kernel(node *yaml.Node) []*Kernel {
	var k Kernel
	var body *yaml.Node
	keys := []field{
		{"name", func(n *yaml.Node) { k.Name, _ = r.word(n, "name") }},
		{"doc", func(n *yaml.Node) { doc, _ := r.word(n, "doc"); k.Doc = doc.Text }},
		{"op", func(n *yaml.Node) { k.Op, _ = r.word(n, "op") }},
		{"type", func(n *yaml.Node) { r.types(n, &k) }},
		{"sizes", func(n *yaml.Node) { k.Sizes = each(r, n, "sizes", r.size) }},
		{"consts", func(n *yaml.Node) { k.Consts = each(r, n, "consts", r.constant) }},
		{"args", func(n *yaml.Node) { k.Args = each(r, n, "args", r.arg) }},
		{"shape", func(n *yaml.Node) { k.Shape = r.extents(n, "a shape") }},
		{"body", func(n *yaml.Node) { body = n }},
		{"boundary", func(n *yaml.Node) { k.Boundary = r.choice(n, "boundary", "clamp", "wrap", "mirror", "zero") }},
		{"math", func(n *yaml.Node) { k.Math = r.choice(n, "math", "exact", "fast").Text }},
		{"checks", func(n *yaml.Node) { k.NoChecks = r.choice(n, "checks", "on", "off").Text == "off" }},
		{"tune", func(n *yaml.Node) { k.Tune = r.knobs(1, n) }},
		{"test", func(n *yaml.Node) { k.Test = r.test(n) }},
		{"budget", func(n *yaml.Node) { k.Budget = each(r, n, "budget", r.limit) }},
	}
	if r.isSource(node) {
		r.sourceKernel(node, &k, keys)
	} else if present := r.fields(node, "a kernel", keys); node.Kind == yaml.MappingNode {
		r.require(node, present, "name", "op", "args", "body")
	}
	if k.Name.Text != "" && !KernelName.MatchString(k.Name.Text) {
		r.errs.Addf(k.Name.Pos, "a kernel's name is an ASCII letter, then up to 99 letters, digits, _ or -; %q is not", k.Name.Text)
	}
	if !r.fitsArgLimit(&k) {
		return nil
	}
	r.checkNames(&k)
	if k.Source != nil {
		r.checkExampleBodies(&k, nil)
		return []*Kernel{&k}
	}
	if body == nil {
		return nil
	}
	return r.bodies(k, body)
}

func (r *reader) require(node *yaml.Node, present map[string]bool, keys ...string) {
	for _, key := range keys {
		if !present[key] {
			r.errs.Addf(r.pos(node), "the kernel has no %s", key)
		}
	}
}

func (r *reader) bodies(k Kernel, node *yaml.Node) []*Kernel {
	if node.Kind != yaml.MappingNode {
		k.Body = r.text(node, "body")
		r.checkExampleBodies(&k, nil)
		return []*Kernel{&k}
	}
	if len(node.Content) == 0 {
		r.errs.Addf(r.pos(node), "body is empty")
	}
	var names []string
	kernels := each(r, node, "body", func(e entry) *Kernel {
		names = append(names, e.key.Text)
		if !bodyName.MatchString(e.key.Text) {
			r.errs.Addf(e.key.Pos, `%q is no name for a body; if it is Go with ": " in it, write it on the lines below "body: |"`, e.key.Text)
		}
		named := k
		named.Name = Word{k.Name.Text + "_" + e.key.Text, e.key.Pos}
		named.Body = r.text(e.value, "body")
		named.Test.Examples = slices.DeleteFunc(slices.Clone(k.Test.Examples), func(example Example) bool {
			return example.Body.Text != "" && example.Body.Text != e.key.Text
		})
		return &named
	})
	r.checkExampleBodies(&k, names)
	return kernels
}

func (r *reader) types(node *yaml.Node, k *Kernel) {
	k.Generic = node.Kind == yaml.SequenceNode
	for _, item := range r.oneOrMore(node) {
		if elem.IsPacked(item.Value) {
			r.errs.Addf(r.pos(item), "T cannot be %s, which Go passes as uint8; name it in the argument's form", item.Value)
			continue
		}
		word := Word{item.Value, r.pos(item)}
		if !r.declaresTypes || !mayBeDeclared(word.Text) {
			word = r.choice(item, "type", elem.Predeclared()...)
		}
		if slices.Contains(k.Types, word.Text) {
			r.errs.Addf(word.Pos, "%s is listed twice", word.Text)
		}
		k.Types, k.typeWords = append(k.Types, word.Text), append(k.typeWords, word)
	}
}

func (r *reader) size(e entry) Size {
	size := Size{Name: e.key, Open: e.value.Kind != yaml.ScalarNode}
	what := "size " + e.key.Text
	if e.value.Kind != yaml.MappingNode {
		size.Values = r.distinct(1, e.value, what)
		return size
	}
	prebuilt := e.value
	present := r.fields(e.value, what, []field{
		{"min", func(n *yaml.Node) { size.Min = r.count(n, "min") }},
		{"max", func(n *yaml.Node) { size.Max = r.count(n, "max") }},
		{"pow2", func(n *yaml.Node) { size.Pow2 = r.choice(n, "pow2", "on", "off").Text == "on" }},
		{"prebuilt", func(n *yaml.Node) { size.Values, prebuilt = r.distinct(1, n, "prebuilt"), n }},
	})
	outside := slices.IndexFunc(size.Values, func(v int64) bool { return v != 0 && (v < size.Min || v > size.Max) })
	all := append([]int64{size.Min, size.Max}, size.Values...)
	uneven := slices.IndexFunc(all, func(v int64) bool { return size.Pow2 && v&(v-1) != 0 })
	switch {
	case !present["min"] || !present["max"]:
		r.errs.Addf(r.pos(e.value), "the range of %s needs both min and max", e.key.Text)
	case size.Min == 0 || size.Max == 0: // reported already
	case size.Min > size.Max:
		r.errs.Addf(r.pos(e.value), "min %d is above max %d", size.Min, size.Max)
	case outside >= 0:
		r.errs.Addf(r.pos(prebuilt), "prebuilt value %d is outside %d to %d", size.Values[outside], size.Min, size.Max)
	case uneven >= 0:
		r.errs.Addf(r.pos(e.value), "%s has pow2: on, but %d is no power of two", e.key.Text, all[uneven])
	}
	return size
}

// distinct reads one or more whole numbers, none of them twice.
func (r *reader) distinct(least int64, node *yaml.Node, what string) []int64 {
	var values []int64
	seen := map[int64]bool{}
	for _, item := range r.oneOrMore(node) {
		value, ok := r.atLeast(least, item, what)
		if ok && seen[value] {
			r.errs.Addf(r.pos(item), "%d is listed twice", value)
		}
		seen[value] = seen[value] || ok
		values = append(values, value)
	}
	return values
}

func (r *reader) constant(e entry) Const {
	value := r.text(e.value, "const "+e.key.Text)
	r.refuseOctal(Word{value.Value, r.pos(e.value)})
	return Const{e.key, value}
}

func (r *reader) knobs(least int64, node *yaml.Node) []Knob {
	return each(r, node, "tune", func(e entry) Knob {
		knob := Knob{Name: e.key, Pos: r.pos(e.value)}
		values := r.distinct(least, e.value, e.key.Text)
		if len(values) > 0 {
			knob.Value = values[0]
		}
		if e.value.Kind == yaml.SequenceNode {
			knob.Choices = values
		}
		return knob
	})
}

func (r *reader) limit(e entry) Limit {
	figures := []string{"registers", "shared", "stack", "spills"}
	if !slices.Contains(figures, e.key.Text) {
		r.errs.Addf(e.key.Pos, "unknown key %q in budget%s", e.key.Text, diag.Choices(e.key.Text, figures))
	}
	if e.value.Value == "0" {
		return Limit{e.key, 0}
	}
	return Limit{e.key, r.count(e.value, e.key.Text)}
}
