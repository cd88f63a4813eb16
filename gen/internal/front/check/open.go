package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch/exact"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/gofiles"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// checkOpen checks a variant whose sizes stay open. go/types knows only
// numbers, so the code must pass at both ends of the ranges; then it is checked
// with probe values at which no two different extents are equal, so that an
// array's length tells which extent it was written with.
func checkOpen(b Binding, open []spec.Size, attempt func(map[string]int64) (*Unit, diag.List)) (*Unit, diag.List) {
	with := func(value func(i int, s spec.Size) int64) map[string]int64 {
		sizes := maps.Clone(b.Sizes)
		for i, s := range open {
			sizes[s.Name.Text] = value(i, s)
		}
		return sizes
	}
	blame := func(errs diag.List, sizes map[string]int64) diag.List {
		for i := range errs {
			errs[i].Message += " (at " + describeSizes(open, sizes) + ")"
		}
		return errs
	}
	if _, errs := attempt(with(func(_ int, s spec.Size) int64 { return s.Max })); len(errs) > 0 {
		return nil, errs
	}
	least := with(func(_ int, s spec.Size) int64 { return s.Min })
	if _, errs := attempt(least); len(errs) > 0 {
		return nil, blame(errs, least) // it passed at the other end, so the sizes are to blame
	}
	var telling map[string]int64 // sizes at which two lengths differ that a probe took for one
	for try := range int64(64) {
		// Values inside the ranges come first; a very short range may have none to spare.
		probe := with(func(i int, s spec.Size) int64 {
			if n, ok := telling[s.Name.Text]; ok && try%16 == 15 {
				return n
			} else if try < 16 {
				return max(s.Min, s.Max-try*int64(i+1)-int64(i))
			} else if try >= 48 { // clear of the short fixed lengths
				return s.Max + (try-47)*int64(i+1)*1009
			}
			return s.Max + (try-15)*int64(i+1)
		})
		u, errs := attempt(probe)
		if len(errs) > 0 && try < 16 {
			return nil, blame(errs, probe)
		} else if len(errs) > 0 {
			continue
		}
		u.findLengths(probe)
		if m, _ := u.sweep(func(s *step) bool { return s.Op == exact.Same && !s.safe }); m != nil && m.step.Op == exact.Same {
			telling = m.sizes
			continue
		}
		for node := range u.reachedNodes() {
			u.requireValidGo(node)
		}
		if len(u.refusals) > 0 {
			return nil, u.refusals
		}
		return u, nil
	}
	return nil, diag.List{{Pos: open[0].Name.Pos, Message: "cannot tell the arrays' lengths apart over this range; give the size as a list"}}
}

// findLengths finds the step of each array's length, and requires that those which are equal at the probe always are.
func (u *Unit) findLengths(probe map[string]int64) {
	u.constants = constants{
		graph: graph{byKey: map[string]*step{}, names: map[string]bool{}}, definitions: map[types.Object]definition{},
		ofObject: map[types.Object]*step{}, ofExpr: map[definition]*step{}, lengths: map[int64]*step{},
		written: map[int64][]*ast.ArrayType{},
	}
	for _, size := range u.open {
		u.ofObject[u.pkg.Scope().Lookup(size.Name.Text)] = u.size(size.Name.Text, size.Min, size.Max)
	}
	for _, arg := range u.Kernel.Args {
		for _, dim := range arg.Dims {
			if u.isLeftToLaunch(arg, dim) {
				continue
			}
			f, from := dim.Fold(u.Sizes), origin{dim.Pos, "the extent " + dim.String()}
			s := u.checkedLength(u.formulaStep(f, from), from)
			if length, _ := f.Fold(probe).Constant(); u.SeenDims(arg) != nil {
				u.addLength(length, s, from)
			}
		}
	}
	var order []int64
	for node := range u.reachedNodes() {
		switch n := node.(type) {
		case *ast.GenDecl:
			u.noteConsts(n)
		case *ast.ArrayType:
			if t, ok := u.Info.TypeOf(n).(*types.Array); ok && (n.Pos() < u.Body.Type.Pos() || n.Pos() > u.Body.Type.End()) {
				u.written[t.Len()], order = append(u.written[t.Len()], n), append(order, t.Len())
			}
		}
	}
	for _, length := range order {
		u.followLengths(length)
	}
	for _, length := range u.outsideLengths() {
		u.addLength(length, u.integer(length), origin{u.Kernel.Name.Pos, "the length of an array outside the spec"})
	}
}

// outsideLengths are those of the arrays in Go files and built-in functions, which no open size has a part in.
func (u *Unit) outsideLengths() []int64 {
	lengths := map[int64]bool{}
	add := func(info *types.Info, decl ast.Node) {
		for node := range ast.Preorder(decl) {
			if written, ok := node.(*ast.ArrayType); ok {
				if array, ok := info.TypeOf(written).(*types.Array); ok {
					lengths[array.Len()] = true
				}
			}
		}
	}
	for _, l := range u.links {
		add(u.Info, l.decl)
	}
	if files := u.lib.goFiles; files != nil { // a method of a type argument is reached only later
		for _, decl := range files.Kept() {
			add(files.Info, decl)
		}
	}
	return slices.Sorted(maps.Keys(lengths))
}

// followLengths takes the array types in the code that have one length at the probe.
func (u *Unit) followLengths(length int64) {
	arrays := u.written[length]
	delete(u.written, length)
	// The len of one of them can be worked out only when the length is known.
	for _, measured := range []bool{false, true} {
		for _, array := range arrays {
			if slices.ContainsFunc(gofiles.Mentions(array.Len), measuresArray) != measured {
				continue
			}
			s, from := u.integer(length), origin{u.Pos(array), "the length of an array's literal"}
			if _, counted := array.Len.(*ast.Ellipsis); !counted {
				from = u.origin("the array's length", array.Len)
				s = cmp.Or(u.stepOf(array.Len, noIota), s)
			}
			u.addLength(length, u.checkedLength(s, from), from)
		}
	}
}

func (u *Unit) checkedLength(s *step, from origin) *step {
	if s = u.convert(s, "int", from); s.open {
		u.require(exact.Length, from, s)
	}
	return s
}

func (u *Unit) addLength(length int64, s *step, from origin) {
	if earlier := u.lengths[length]; earlier == nil {
		u.lengths[length] = s
	} else if earlier != s {
		u.require(exact.Same, from, s, earlier)
	}
}

func (u *Unit) lengthStep(t *types.Array) *step {
	if u.lengths[t.Len()] == nil {
		u.followLengths(t.Len())
	}
	if s := u.lengths[t.Len()]; s != nil {
		return s
	}
	return u.integer(t.Len())
}

// Length is the extent that an array type was written with.
func (u *Unit) Length(t *types.Array) ir.Extent {
	switch s := u.lengths[t.Len()]; {
	case s == nil || !s.open:
		return ir.Fixed(t.Len())
	case s.formula == nil || s.wraps:
		return u.Extent(u.nameOf(s, ""))
	default:
		return u.Extent(s.formula)
	}
}

func measuresArray(builtin string) bool { return builtin == "len" || builtin == "cap" }

// describeSizes names a set of sizes, for a message.
func describeSizes(open []spec.Size, values map[string]int64) string {
	parts := make([]string, len(open))
	for i, size := range open {
		parts[i] = fmt.Sprintf("%s = %d", size.Name.Text, values[size.Name.Text])
	}
	return strings.Join(parts, ", ")
}
