package source

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A layoutCheck has the compiler hold the type of one argument against Go's. Members go by their names, since C
// may spell out its padding.
type layoutCheck struct {
	*file
	slot    spec.Slot
	box     string // a struct whose member "it" is of that type
	structs []members
	lines   []ctext.Line
	leaves  func() []string // of the box, on OpenCL
}

// members are the names in the braces of a struct, by their folded spelling.
type members map[string]string

// folded lets max_speed stand for MaxSpeed.
func folded(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }

// structsIn lists those that the source defines.
func structsIn(u *ctext.Unit) (all []members) {
	var open []members // nil for other braces, and for parentheses
	inHead := false
	for i, token := range u.Tokens {
		switch last := len(open) - 1; {
		case token.Text == "struct" || token.Text == "class":
			inHead = true
		case token.Text == "{" && inHead:
			open, inHead = append(open, members{}), false
			all = append(all, open[last+1])
		case token.Text == "{" || token.Text == "(":
			open = append(open, nil)
		case (token.Text == "}" || token.Text == ")") && last >= 0:
			open = open[:last]
		case token.Text == ";":
			inHead = false
		case token.IsName() && last >= 0 && open[last] != nil && ctext.HasAt(u.Tokens, i+1, ";", ",", "[", "=", "{", "__attribute__"):
			open[last][folded(token.Text)] = token.Text
		}
	}
	return all
}

func (f *file) hasRecords() bool {
	return slices.ContainsFunc(f.Kernel.Source.Slots, func(slot spec.Slot) bool { return f.Stored(slot.Arg).IsRecord() })
}

// layoutChecks are for the arguments that hold records.
func (f *file) layoutChecks(u *ctext.Unit, member int) (lines []ctext.Line) {
	var params [][]ctext.Token
	if !f.isCUDA() && f.hasRecords() {
		u, params, lines = f.openCLParams(u)
	}
	for i, slot := range f.Kernel.Source.Slots {
		if !f.Stored(slot.Arg).IsRecord() || f.isCUDA() && slot.Local {
			continue
		}
		c := &layoutCheck{file: f, slot: slot, box: fmt.Sprintf("kg_box%d_%d", member, i), structs: structsIn(u)}
		if declared, extents := c.declaredType(params, member); declared != "" {
			c.add("typedef struct { %s it%s; } %s;", declared, extents, c.box)
			c.leaves = sync.OnceValue(func() []string { return f.leavesOf(slices.Concat(u.Lines, c.lines[:1]), c.box) })
			c.part(f.Stored(slot.Arg), f.ElementName(slot.Arg), "it", 0)
		}
		lines = append(lines, c.lines...)
	}
	return lines
}

func (c *layoutCheck) add(format string, args ...any) {
	c.lines = append(c.lines, lineAt(c.site(c.slot.Pos), format, args...))
}

var openCLQualifiers = strings.Fields("__global global __local local __constant constant __private private const volatile restrict __restrict __restrict__ * ( )")

// declaredType is what the source passes or points to, as it stands before and after a name. It is empty after an error.
// Only OpenCL needs the params.
func (c *layoutCheck) declaredType(params [][]ctext.Token, member int) (declared, extents string) {
	at := slices.IndexFunc(c.parameters(), func(other spec.Slot) bool { return other.Name == c.slot.Name })
	switch {
	case c.isCUDA() && at >= 0:
		return "kg_target<" + parameterType(at, member) + ">::kg_end", ""
	case c.isCUDA() && c.slot.Mode == spec.Scalar:
		return "KG_TYPE_OF(" + c.slot.Name.Text + ")", ""
	case c.isCUDA():
		return "KG_TYPE_OF(" + c.slot.Name.Text + "[0])", ""
	case at < len(params):
		_, words := ctext.Declared(params[at])
		words = slices.DeleteFunc(slices.Clone(words), func(t ctext.Token) bool { return slices.Contains(openCLQualifiers, t.Text) })
		if open := ctext.Index(words, "["); open >= 0 && ctext.HasAt(words, open+1, "]") {
			words = slices.Delete(words, open, open+2)
		}
		// Not __typeof__, to which the older clang in NVIDIA's OpenCL adds an address space that no member may have.
		if open := ctext.Index(words, "["); open >= 0 {
			return ctext.Join(words[:open]), ctext.Join(words[open:])
		}
		return ctext.Join(words), ""
	}
	c.errs.Addf(c.slot.Pos, "cannot find the parameter for %s in %s, whose layout must be held against Go's; check the entry's name, and the macros under options",
		c.slot.Name.Text, c.code.File.Text)
	return "", ""
}

func (c *layoutCheck) value(path string) string { return fmt.Sprintf("((%s *)0)->%s", c.box, path) }

func (c *layoutCheck) assert(condition, format string, args ...any) {
	c.add(`%s(%s, "kerngen: %s, and the source's type for %s differs");`, c.pick("static_assert", "_Static_assert"), condition, fmt.Sprintf(format, args...), c.slot.Name.Text)
}

// part checks what Go calls name, which C reaches by a path from the box.
func (c *layoutCheck) part(t *ir.Type, name, path string, offset int64) {
	if path != "it" {
		at := c.pick("__INTADDR__(&"+c.value(path)+")", "__builtin_offsetof("+c.box+", "+path+")")
		c.assert(fmt.Sprintf("%s == %d", at, offset), "in Go %s starts at byte %d", name, offset)
	}
	size := fmt.Sprintf("sizeof(%s) == %d", c.value(path), t.Bytes)
	names, missing := c.namesOf(t)
	switch lane := laneOf(t); {
	case names != nil:
		for i, field := range t.Fields {
			if !field.Blank {
				c.part(field.Type, name+"."+field.Name, path+"."+names[i], offset+field.Offset)
			}
		}
		c.assert(size, "in Go %s takes %d bytes", name, t.Bytes)
	case t.Kind == ir.Array && !t.Elem.IsScalar():
		c.part(t.Elem, name+"[0]", path+"[0]", offset)
		c.assert(size, "in Go %s has %d elements", name, t.Count())
	case lane == nil:
		c.errs.Addf(c.slot.Pos, "no struct in %s has a member for each field of %s, such as %s; their names must agree, but for case and underscores",
			c.code.File.Text, name, missing)
	default:
		c.assert(c.hasLanes(t, lane, path, size), "in Go %s is of type %s", name, t.Layout())
	}
}

// namesOf finds the members for the fields of a struct, or else a field that the likest struct lacks.
func (c *layoutCheck) namesOf(t *ir.Type) (names []string, missing string) {
	if t.Kind != ir.Struct || t.IsComplex() {
		return nil, ""
	}
	fewest := len(t.Fields) + 1
	for _, candidate := range append(slices.Clip(c.structs), nil) {
		var found, lacking []string
		for _, field := range t.Fields {
			if found = append(found, candidate[folded(field.Name)]); found[len(found)-1] == "" && !field.Blank {
				lacking = append(lacking, field.Name)
			}
		}
		if lacking == nil {
			return found, ""
		} else if len(lacking) < fewest {
			fewest, missing = len(lacking), lacking[0]
		}
	}
	return nil, missing
}

// laneOf is the one scalar type that fills a type, or nil.
func laneOf(t *ir.Type) (lane *ir.Type) {
	bytes := int64(0)
	for _, column := range t.Columns() {
		if lane != nil && column.Type != lane {
			return nil
		}
		lane, bytes = column.Type, bytes+column.Type.Bytes*int64(len(column.Offsets))
	}
	if bytes != t.Bytes {
		return nil
	}
	return lane
}

// hasLanes is the condition under which C has a scalar, a vector or an array of one scalar type.
func (c *layoutCheck) hasLanes(t, lane *ir.Type, path, size string) string {
	value, count := c.value(path), t.Bytes/lane.Bytes
	lanes := fmt.Sprintf("kg_is<KG_TYPE_OF(%s)>(%s)", value, elementCode(lane))
	if !c.isCUDA() {
		lanes = isOpenCL(value, lane, fmt.Sprintf("[%d]", count), func(room int64) bool { return room == count })
	}
	if t.IsScalar() || t.Kind == ir.Struct && !t.IsComplex() {
		return size + " && (" + lanes + ")"
	}
	// C can pass an array only inside a struct, and has many names for the parts of a complex number.
	condition := size + " && (" + lanes + " || " + c.membersAre(lane, count, path) + ")"
	if path == "it" && c.slot.Mode != spec.Scalar { // a pointer to the first scalar
		condition = fmt.Sprintf("(%s) || (sizeof(%s) == %d && (%s))", condition, value, lane.Bytes, lanes)
	}
	return condition
}

// isOpenCL is the condition that a value is a lane, an array of them with the extent, if any, or a vector that fits.
func isOpenCL(value string, lane *ir.Type, extent string, fits func(room int64) bool) string {
	spellings := []string{lane.OpenCL, lane.OpenCL + extent}
	for _, width := range []int64{2, 4, 3, 8, 16} {
		if fits(width + width%2) { // a vector of three has the room of four
			spellings = append(spellings, fmt.Sprint(lane.OpenCL, width))
		}
	}
	if lane == ir.Bool {
		spellings = append(spellings, "bool", "bool"+extent)
	}
	spellings = slices.Compact(spellings)
	for i, spelling := range spellings {
		spellings[i] = fmt.Sprintf("__builtin_types_compatible_p(__typeof__(%s), %s)", value, spelling)
	}
	return strings.Join(spellings, " || ")
}
