package spec

import (
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// SourceOp is the operation that takes hand-written code instead of a body.
const SourceOp = "source"

// Source is what only a kernel of op: source has.
type Source struct {
	CUDA, OpenCL      Code
	Include, Partials []Word
	Block, Threads    []Expr
	// These are for CUDA alone.
	Cluster     []Expr
	Cooperative bool
	Arch        int  // the least compute capability
	Specific    bool // no later one will do
	// Slots lists all arguments. Kernel.Args holds those that Go passes.
	Slots []Slot
}

// Code is a kernel in one language.
type Code struct {
	File, Entry Word
	Overload    string // the types of the entry's parameters, in their brackets
	Options     []string
}

// A Slot is an argument of hand-written code. Its Dims give its least length.
type Slot struct {
	Arg
	Optional bool     // Go may pass nil
	Constant bool     // it is in constant memory
	Local    bool     // it is a block's shared memory, which Go does not pass
	Pages    *Expr    // the least count of a batch's pages
	Aliases  []string // the arguments that it may overlap
}

// isSource looks ahead, since the operation settles which keys and forms there are.
func (r *reader) isSource(node *yaml.Node) bool {
	quiet := *r
	quiet.errs = nil
	return slices.ContainsFunc(quiet.mapping(node, ""), func(e entry) bool { return e.key.Text == "op" && e.value.Value == SourceOp })
}

// sourceKernel reads a kernel whose other keys are among the common ones.
func (r *reader) sourceKernel(node *yaml.Node, k *Kernel, common []field) {
	s := new(Source)
	k.Source = s
	var aliases []entry
	common = slices.DeleteFunc(common, func(f field) bool {
		return slices.Contains([]string{"args", "shape", "body", "boundary", "checks"}, f.key)
	})
	tune := slices.IndexFunc(common, func(f field) bool { return f.key == "tune" })
	common[tune].read = func(n *yaml.Node) { k.Tune = r.knobs(0, n) } // hand-written code has switches as well as counts
	present := r.fields(node, "a kernel of op: source", append(common, []field{
		{"args", func(n *yaml.Node) { s.Slots = each(r, n, "args", r.slot) }},
		{"cuda", func(n *yaml.Node) { s.CUDA.File, _ = r.word(n, "cuda") }},
		{"opencl", func(n *yaml.Node) { s.OpenCL.File, _ = r.word(n, "opencl") }},
		{"entry", func(n *yaml.Node) { r.entry(n, s) }},
		{"block", func(n *yaml.Node) { s.Block = r.extents(n, "block") }},
		{"threads", func(n *yaml.Node) { s.Threads = r.extents(n, "threads") }},
		{"cluster", func(n *yaml.Node) { s.Cluster = r.extents(n, "cluster") }},
		{"cooperative", func(n *yaml.Node) { s.Cooperative = r.choice(n, "cooperative", "on", "off").Text == "on" }},
		{"arch", func(n *yaml.Node) { r.arch(n, s) }},
		{"alias", func(n *yaml.Node) { aliases = r.mapping(n, "alias") }},
		{"options", func(n *yaml.Node) { r.byLanguage(n, "options", s, r.options) }},
		{"include", func(n *yaml.Node) { s.Include = r.words(n, "a folder") }},
		{"partials", func(n *yaml.Node) { s.Partials = r.words(n, "a file") }},
	}...))
	r.require(node, present, "name", "block", "threads")
	if !present["cuda"] && !present["opencl"] {
		r.errs.Addf(r.pos(node), "the kernel has no source; name a file under cuda, opencl or both")
	}
	if len(r.errs) == 0 && len(s.Block) != len(s.Threads) {
		r.errs.Addf(s.Threads[0].Pos, "block and threads differ in their axes, %d and %d; give both for each axis", len(s.Block), len(s.Threads))
	}
	r.checkCUDAKeys(node, s, present)
	for _, code := range []*Code{&s.CUDA, &s.OpenCL} {
		if code.Entry.Text == "" {
			code.Entry = Word{strings.ReplaceAll(k.Name.Text, "-", "_"), k.Name.Pos}
		}
	}
	for _, slot := range s.Slots {
		if !slot.Local {
			k.Args = append(k.Args, slot.Arg)
		}
		if slot.Batch && present["opencl"] {
			r.errs.Addf(slot.Pos, "a batch is passed as T**, which OpenCL lacks; leave opencl out of this kernel")
		}
	}
	for _, e := range aliases {
		r.alias(e, s)
	}
}

func (r *reader) alias(e entry, s *Source) {
	var buffers []string
	for _, slot := range s.Slots {
		if slot.Mode != Scalar && !slot.Local {
			buffers = append(buffers, slot.Name.Text)
		}
	}
	names := append([]Word{e.key}, r.words(e.value, "an argument")...)
	for _, name := range names {
		if !slices.Contains(buffers, name.Text) {
			r.errs.Addf(name.Pos, "%s is not a buffer argument%s", name.Text, diag.NearMiss(name.Text, buffers))
			return
		}
	}
	slot := &s.Slots[slices.IndexFunc(s.Slots, func(s Slot) bool { return s.Name.Text == e.key.Text })]
	for _, name := range names[1:] {
		slot.Aliases = append(slot.Aliases, name.Text)
	}
}

var slotModes = []string{"in", "out", "inout", "constant", "shared"}

func (r *reader) slot(e entry) Slot {
	s := Slot{Arg: Arg{Name: e.key, Pos: r.pos(e.value)}}
	form, ok := r.word(e.value, "the form of "+e.key.Text)
	if !ok {
		return s
	}
	s.Form = strings.Join(strings.Fields(form.Text), " ")
	rest, optional := strings.CutPrefix(s.Form, "optional ")
	parts := formPattern.FindStringSubmatch(rest)
	if parts == nil {
		r.errs.Addf(s.Pos, "bad form %q; want something like int32, in [n]T or optional out []T", form.Text)
		return s
	}
	mode, brackets := parts[1], bracketPattern.FindAllStringSubmatch(parts[3], -1)
	s.Mode, s.Batch, s.Elem = Mode(mode), parts[2] != "", parts[4]
	s.Optional, s.Constant, s.Local = optional, mode == "constant", mode == "shared"
	for i, bracket := range brackets {
		if text := strings.TrimSpace(bracket[1]); text == "" {
			s.Slice = true
		} else if extent, ok := r.expr(Word{text, s.Pos}); !ok {
			return s
		} else if s.Batch && i == 0 && len(brackets) > 1 {
			s.Pages = &extent
		} else {
			s.Dims = append(s.Dims, extent)
		}
	}
	if problem := s.problem(brackets == nil, r.declaresTypes); problem != "" {
		r.errs.Addf(s.Pos, "%s", problem)
	}
	if s.Constant && brackets == nil {
		s.Mode = Scalar
	} else if s.Constant || s.Local {
		s.Mode = In
	}
	return s
}

func (s Slot) problem(plain, declaresTypes bool) string {
	switch value := (Arg{Elem: s.Elem}); {
	case s.Mode != Scalar && !slices.Contains(slotModes, string(s.Mode)):
		return "unknown mode " + string(s.Mode) + " for op: source" + diag.Choices(string(s.Mode), slotModes)
	case value.problem(declaresTypes) != "":
		return value.problem(declaresTypes)
	case s.Mode == Scalar && !plain:
		return "a buffer needs a mode, as in: in " + s.Form
	case s.Elem == "int" && s.Mode != Scalar && (!plain || !s.Constant):
		return "a buffer cannot hold int; use int32 or int64"
	case (s.Optional || s.Batch) && (s.Mode == Scalar || s.Constant || s.Local):
		return "only an in, out or inout buffer can be optional or a batch"
	case s.Local && (plain || s.Slice):
		return "shared memory needs a length, as in shared [n]T"
	case s.Slice && s.Dims != nil:
		return "the extents give a least length, so give all or none, as in [n][4]T or []T"
	}
	return ""
}

// extents lists the formulas beside the slots' Dims.
func (s *Source) extents() []Expr {
	extents := slices.Concat(s.Block, s.Threads, s.Cluster)
	for _, slot := range s.Slots {
		if slot.Pages != nil {
			extents = append(extents, *slot.Pages)
		}
	}
	return extents
}
