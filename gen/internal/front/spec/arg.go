package spec

import (
	"fmt"
	"go/token"
	"go/types"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/elem"
)

// A Mode is the word that an argument's form starts with.
type Mode string

// The modes.
const (
	Scalar  Mode = ""
	In      Mode = "in"
	Out     Mode = "out"
	InOut   Mode = "inout"
	Lookup  Mode = "lookup"
	Window  Mode = "window"
	Accum   Mode = "accum"
	Scatter Mode = "scatter"
	Atomic  Mode = "atomic"
	// An argument of this mode is read as a Lookup that has Offsets set.
	offsets Mode = "offsets"
)

var modes = []string{string(In), string(Out), string(InOut), string(Lookup), string(Window), string(Accum), string(Scatter), string(Atomic), string(offsets)}

// An Arg is one argument, with its form taken apart.
type Arg struct {
	Name  Word
	Form  string   // as written
	Pos   diag.Pos // of the form
	Mode  Mode
	Batch bool
	Slice bool   // whether the type starts with []
	Dims  []Expr // the array extents that follow
	Elem  string // an element type, T, a type that Go code declares, or for a scalar also int
	// Nibbles is the last extent as written, if two elements share a byte. The last of Dims then counts bytes.
	Nibbles *Expr
	// Offsets says that the argument tells where each row starts. Ragged says that it has that argument as its extent.
	// Such a buffer is flat, so its one extent in Dims is 1.
	Offsets, Ragged bool
}

// Extents are the Dims as they were written.
func (a Arg) Extents() []Expr {
	if a.Nibbles == nil {
		return a.Dims
	}
	return append(slices.Clone(a.Dims[:len(a.Dims)-1]), *a.Nibbles)
}

// PackedUse follows the name of a 4-bit type where it cannot stand.
const PackedUse = " has two elements in a byte, which only an operand of dot unpacks, from a matrix such as in [N][K]uint4"

// Reads reports whether the body sees what the buffer held.
func (a Arg) Reads() bool { return a.Mode != Out }

// Writes reports whether the buffer may change.
func (a Arg) Writes() bool { return a.Mode == Out || a.Mode == InOut || a.Contended() }

// Contended reports whether items may write the same places.
func (a Arg) Contended() bool { return a.Mode == Accum || a.Mode == Scatter || a.Mode == Atomic }

// PerItem reports whether the form is in, out or inout with a leading [].
func (a Arg) PerItem() bool { return a.Slice && (a.Mode == In || a.Mode == Out || a.Mode == InOut) }

// Shared reports whether the argument is one read-only array.
func (a Arg) Shared() bool { return a.Mode == In && !a.Slice }

// Result reports whether the form is out T or out [N]T.
func (a Arg) Result() bool { return a.Mode == Out && !a.Slice }

var (
	// Its groups are the mode, the word batch, all brackets and the element type.
	formPattern    = regexp.MustCompile(`^(?:(\w+)\b\s*)??(batch\b\s*)?((?:\[[^\[\]]*\]\s*)*)((?:[\pL\pN_]+\.)?[\pL\pN_]+)$`)
	bracketPattern = regexp.MustCompile(`\[([^\]]*)\]`)
)

const maxDims = 8

// maxArgs keeps an entry's parameters, of up to 24 bytes for an argument, within NVIDIA's 4 KiB.
const maxArgs = 128

func (r *reader) fitsArgLimit(k *Kernel) bool {
	var places []diag.Pos
	for _, size := range k.OpenSizes() {
		places = append(places, size.Name.Pos)
	}
	for _, arg := range k.declaredArgs() {
		places = append(places, arg.Name.Pos)
	}
	if len(places) > maxArgs {
		r.errs.Addf(places[maxArgs], "a kernel has at most %d arguments and open sizes, and this one has %d; join some into arrays", maxArgs, len(places))
	}
	return len(places) <= maxArgs
}

// declaredArgs are all under args, with those that Go does not pass.
func (k *Kernel) declaredArgs() (args []Arg) {
	if k.Source == nil {
		return k.Args
	}
	for _, slot := range k.Source.Slots {
		args = append(args, slot.Arg)
	}
	return args
}

func (r *reader) arg(e entry) Arg {
	arg := Arg{Name: e.key, Pos: r.pos(e.value)}
	form, ok := r.word(e.value, "the form of "+e.key.Text)
	if !ok {
		return arg
	}
	parts := formPattern.FindStringSubmatch(form.Text)
	if parts == nil {
		r.errs.Addf(arg.Pos, "bad form %q; want something like T, in []T or out [][N]T", form.Text)
		return arg
	}
	arg.Form = strings.Join(strings.Fields(form.Text), " ")
	arg.Mode, arg.Batch, arg.Elem = Mode(parts[1]), parts[2] != "", parts[4]
	for i, bracket := range bracketPattern.FindAllStringSubmatch(parts[3], -1) {
		extent := strings.TrimSpace(bracket[1])
		switch {
		case extent == "" && i == 0:
			arg.Slice = true
		case extent == "":
			r.errs.Addf(arg.Pos, "only the first [] may be empty; give the others an extent, as in [][N]T")
			return arg
		default:
			dim, ok := r.expr(Word{extent, arg.Pos})
			if !ok {
				return arg
			}
			arg.Dims = append(arg.Dims, dim)
		}
	}
	if problem := arg.problem(r.declaresTypes); problem != "" {
		r.errs.Addf(arg.Pos, "%s", problem)
		arg.Offsets = arg.Mode == offsets // so that the arrays which name it are not reported too
	} else if arg.Mode == offsets {
		arg.Mode, arg.Offsets = Lookup, true
	} else if elem.IsPacked(arg.Elem) {
		row := arg.Dims[1]
		arg.Nibbles, arg.Dims[1].Formula = &row, row.Add(1).Div(2)
	}
	return arg
}

func isBuiltIn(name string) bool {
	return name == "T" || name == "int" || elem.IsPacked(name) || slices.Contains(elem.Predeclared(), name)
}

// mayBeDeclared reports whether Go code could give a type this name.
func mayBeDeclared(name string) bool {
	qualifier, bare, qualified := strings.Cut(name, ".")
	return token.IsIdentifier(qualifier) && (!qualified || token.IsIdentifier(bare)) && !isBuiltIn(name) && types.Universe.Lookup(name) == nil
}

// isInteger reports whether an argument is a value that an extent can use.
func (a Arg) isInteger() bool {
	return a.Mode == Scalar && isBuiltIn(a.Elem) && strings.Contains(a.Elem, "int")
}

// problem says why no operation could take the form, or is empty. If Go code declares types, the checker judges their names.
func (a Arg) problem(declaresTypes bool) string {
	plain := !a.Slice && a.Dims == nil
	switch {
	case a.Mode != Scalar && !slices.Contains(modes, string(a.Mode)):
		return "unknown mode " + string(a.Mode) + diag.Choices(string(a.Mode), modes)
	case a.Mode == offsets && (!a.Slice || a.Batch || a.Dims != nil || a.Elem != "int32" && a.Elem != "int64"):
		return "offsets are written offsets []int32 or offsets []int64"
	case a.Elem == "int" && a.Mode != Scalar:
		return "a buffer cannot hold int; use int32 or int64"
	case elem.IsPacked(a.Elem) && (a.Mode != In || len(a.Dims) != 2):
		return a.Elem + PackedUse + "; elsewhere use uint8 and shifts"
	case !isBuiltIn(a.Elem) && (!declaresTypes || !mayBeDeclared(a.Elem)):
		return "unknown type " + a.Elem + diag.Choices(a.Elem, append([]string{"T"}, elem.Predeclared()...))
	case len(a.Dims) > maxDims:
		return fmt.Sprintf("an array has at most %d extents", maxDims)
	case a.Batch && !a.PerItem():
		return "a batch is written in batch []T, out batch []T or inout batch []T"
	case a.Mode == Scalar && !plain:
		return "a buffer needs a mode, as in: in " + a.Form
	case plain && a.Mode != Scalar && a.Mode != Out:
		return string(a.Mode) + " needs [] or an extent before the type; " + a.plainHint()
	case a.Mode == Lookup && !a.Slice:
		return "lookup takes a whole buffer, as in lookup []T; for a fixed length use in [N]T"
	case a.Mode == Window && a.Slice:
		return "a window has fixed extents, as in window [3][3]T"
	case a.Mode == InOut && !a.Slice && !plain:
		return "all items would write this one array; give each its own with a leading []"
	}
	return ""
}

// plainHint lists what a form such as in T may have been meant to be.
func (a Arg) plainHint() string {
	if a.Mode == In {
		return fmt.Sprintf("write in []%s for one value an item, in [1]%[1]s for one value in a buffer, or just %[1]s for a scalar", a.Elem)
	}
	return "a scalar is just " + a.Elem
}
