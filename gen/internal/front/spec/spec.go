// Package spec reads kernel specs strictly, and keeps the place of everything
// that a later stage may have to complain about.
package spec

import (
	"math/bits"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
	"github.com/kerngen/kerngen/gen/internal/diag"
)

// A File is one spec.
type File struct {
	Header  string // plain lines, for a comment above each generated file
	Go      []Word // the paths of Go files, from the spec's folder
	Funcs   Text
	Kernels []*Kernel
	Tests   bool // whether to generate them
}

// A Kernel is one function to generate. An entry with named bodies gives one
// Kernel for each.
type Kernel struct {
	Name     Word
	Doc      string
	Op       Word
	Types    []string // what T may be; empty if there is no T
	Generic  bool     // whether Types was written as a list
	Sizes    []Size
	Consts   []Const
	Args     []Arg
	Shape    []Expr
	Body     Text
	Boundary Word
	Math     string // "", "exact" or "fast"
	NoChecks bool
	Tune     []Knob
	Tunings  []Tuning // from the tuning file
	Test     Test
	Budget   []Limit
	Source   *Source // only for op: source
	// Jittered says that the last three arguments are a seed and two errors, by which order moves its float keys.
	Jittered bool
	HasLog   bool // see WithLog

	typeWords []Word // the Types, with their places
}

// A Word is a short piece of a spec. Its Text is empty if it was left out.
type Word struct {
	Text string
	Pos  diag.Pos
}

// An Expr is an integer expression over sizes and arguments.
type Expr struct {
	*formula.Formula
	Pos diag.Pos
}

// WithLog is the kernel with one more argument, in which its calls of println leave their lines.
func (k *Kernel) WithLog() *Kernel {
	with, name := *k, "kgLog"
	for k.Arg(name) != nil {
		name += "_"
	}
	log := Arg{Name: Word{name, k.Name.Pos}, Pos: k.Name.Pos, Form: "atomic []uint32", Mode: Atomic, Slice: true, Elem: "uint32"}
	with.Args, with.HasLog = append(slices.Clip(k.Args), log), true
	return &with
}

// A Size is a compile-time integer.
type Size struct {
	Name     Word
	Open     bool    // whether the caller chooses it
	Values   []int64 // the values that get a variant of their own
	Min, Max int64   // the range that is compiled on first use; 0 if there is none
	Pow2     bool    // whether only the powers of two in the range count
}

// Near is the value of the range that is nearest to a wish, or for powers of two the next one up.
func (s Size) Near(wish int64) int64 {
	n := max(s.Min, min(wish, s.Max))
	if s.Pow2 {
		return 1 << bits.Len64(uint64(n-1))
	}
	return n
}

// Allows reports whether the size can have a value.
func (s Size) Allows(n int64) bool {
	return slices.Contains(s.Values, n) || s.Max > 0 && s.Near(n) == n
}

// A Const is a compile-time value, as a Go constant expression.
type Const struct {
	Name  Word
	Value Text
}

// A Knob is a tuning value, for the devices that have no tuning of their own.
type Knob struct {
	Name    Word
	Value   int64
	Pos     diag.Pos // of the value
	Choices []int64  // all that a tuning may pick from, if they are listed; Value is the first
}

// A Limit is one figure of a budget.
type Limit struct {
	Name  Word
	Value int64
}

// GoName is the name of the kernel's function.
func (k *Kernel) GoName() string {
	var name strings.Builder
	for word := range strings.FieldsFuncSeq(k.Name.Text, isWordBreak) {
		first, width := utf8.DecodeRuneInString(word)
		name.WriteRune(unicode.ToUpper(first))
		name.WriteString(word[width:])
	}
	return name.String()
}

func isWordBreak(r rune) bool { return r == '_' || r == '-' }

// Size returns the size of that name, or nil.
func (k *Kernel) Size(name string) *Size {
	if i := slices.IndexFunc(k.Sizes, func(s Size) bool { return s.Name.Text == name }); i >= 0 {
		return &k.Sizes[i]
	}
	return nil
}

// Arg returns the argument of that name, or nil.
func (k *Kernel) Arg(name string) *Arg {
	if i := slices.IndexFunc(k.Args, func(a Arg) bool { return a.Name.Text == name }); i >= 0 {
		return &k.Args[i]
	}
	return nil
}

// OpenSizes lists the sizes that the caller chooses.
func (k *Kernel) OpenSizes() []Size {
	return slices.DeleteFunc(slices.Clone(k.Sizes), func(s Size) bool { return !s.Open })
}

// FixedSizes holds the values of the other sizes.
func (k *Kernel) FixedSizes() map[string]int64 {
	fixed := map[string]int64{}
	for _, size := range k.Sizes {
		if !size.Open {
			fixed[size.Name.Text] = size.Values[0]
		}
	}
	return fixed
}

// OwnTypes lists the names of the element types that Go code must declare, each with a place where it is used.
func (k *Kernel) OwnTypes() (names []Word) {
	all := slices.Clone(k.typeWords)
	for _, arg := range k.declaredArgs() {
		all = append(all, Word{arg.Elem, arg.Pos})
	}
	for _, name := range all {
		if !isBuiltIn(name.Text) && !slices.ContainsFunc(names, func(other Word) bool { return other.Text == name.Text }) {
			names = append(names, name)
		}
	}
	return names
}

// HasBatch reports whether the kernel runs over pages.
func (k *Kernel) HasBatch() bool {
	return slices.ContainsFunc(k.Args, func(a Arg) bool { return a.Batch })
}

// Varies reports whether an extent names an argument, and so is known only at a launch.
func (k *Kernel) Varies(extent *formula.Formula) bool {
	return slices.ContainsFunc(k.Args, func(arg Arg) bool { return slices.Contains(extent.Names(), arg.Name.Text) })
}

// OwnDims are the extents that an argument's buffer has for each item or entry.
// The first of a window's count its neighbours instead.
func (k *Kernel) OwnDims(arg Arg) []Expr {
	if arg.Mode == Window {
		return arg.Dims[min(len(arg.Dims), max(1, len(k.Shape))):]
	}
	return arg.Dims
}
