package source

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// checks follow the source, and fail at a line of it or of the spec.
func (f *file) checks(u *ctext.Unit, member int) []ctext.Line {
	lines := ownLines("\n// The rest holds the source against its spec.")
	if f.isCUDA() && member == 0 {
		lines = append(lines, embedded("target/cuda/signature.cuh")...)
	}
	if f.isCUDA() && f.hasRecords() {
		lines = slices.Concat(lines, ownLines("#ifndef KG_TYPE_OF"), memberProbes(u), embedded("target/cuda/layout.cuh"), ownLines("#endif"))
	}
	if member == 0 { // all members have the same macros
		lines = append(lines, f.redefinitionChecks(u)...)
	}
	if f.isCUDA() {
		lines = slices.Concat(lines, f.usings(u), f.signatureChecks(member), f.unsetChecks(u, member))
	}
	return append(lines, f.layoutChecks(u, member)...)
}

// checkNames finds arguments of one type in the wrong order, which no compiler can.
func (f *file) checkNames(u *ctext.Unit) {
	entries := u.KernelsNamed(f.entryIn(u))
	for _, d := range entries {
		if other, found := u.Overload(d); found && d.Scope+d.Name == f.code.Entry.Text && f.code.Overload == "" {
			f.errs.Addf(f.code.Entry.Pos, "%s is overloaded at %s; pick one by its parameters, as in entry: %s(%s)",
				d.Name, shortPos(u.Lines[other.Body[0].Line].Pos()), f.code.Entry.Text, strings.Join(d.ParamTypes(), ", "))
			return
		}
	}
	slots := f.parameters()
	if len(entries) != 1 || len(entries[0].Params) != len(slots) {
		return
	}
	names := ctext.Names(entries[0].Params)
	for i, slot := range slots {
		if place := slices.Index(names, slot.Name.Text); place >= 0 && place != i {
			f.errs.Addf(slot.Name.Pos, "%s is parameter %d here, and %d of %s at %s; list the arguments in the entry's order",
				slot.Name.Text, i+1, place+1, entries[0].Name, shortPos(u.Lines[entries[0].Params[place][0].Line].Pos()))
			return
		}
	}
}

func shortPos(pos diag.Pos) string { return pos.File + ":" + strconv.Itoa(pos.Line) }

// signatureChecks has the CUDA compiler hold the spec against the entry, since
// only it can see through macros, typedefs and templates.
func (f *file) signatureChecks(member int) (lines []ctext.Line) {
	entry, slots, suffix := f.code.Entry, f.parameters(), launch.MemberSuffix(member)
	lines = append(f.defineEntry(suffix),
		lineAt(f.site(entry.Pos), "typedef decltype(&KG_ENTRY%s) kg_entry%[1]s;", suffix),
		lineAt(f.site(entry.Pos), `static_assert(kg_count<kg_entry%s>::kg_value == %d, "kerngen: the spec passes %[2]d parameters, and %s takes another number");`,
			suffix, len(slots), entry.Text))
	var alignments []string
	for i, slot := range slots {
		param, t := parameterType(i, member), f.Stored(slot.Arg)
		test, want, depth := "kg_is_value", "a value of type", 0
		switch {
		case slot.Batch:
			test, want, depth = "kg_is_batch", "a pointer to pointers to", 2
		case slot.Mode != spec.Scalar:
			test, want, depth = "kg_is_buffer", "a pointer to", 1
		}
		if slot.Writes() {
			want += " writable"
		}
		code, name := elementCode(t), t.Name
		if t.IsRecord() { // layoutChecks has the rest
			test, code, name = "kg_passes", fmt.Sprint(depth), f.ElementName(slot.Arg)
		}
		lines = append(lines, lineAt(f.site(slot.Pos), `static_assert(%s<%s>(%s, %t), "kerngen: %s is %s %s, which parameter %d of %s is not%s");`,
			test, param, code, slot.Writes(), slot.Name.Text, want, name, i+1, entry.Text, widthHint(slot)))
		alignments = append(alignments, "kg_target<"+param+">::kg_align")
	}
	for _, slot := range f.Kernel.Source.Slots {
		if slot.Constant && !f.Stored(slot.Arg).IsRecord() {
			lines = append(lines, lineAt(f.site(slot.Pos), `static_assert(kg_holds<decltype(%s)>(%s), "kerngen: the variable %[1]s does not hold %[3]s");`,
				slot.Name.Text, elementCode(f.Stored(slot.Arg)), f.Stored(slot.Arg).Name))
		}
	}
	return append(lines, ownLines(`extern "C" { __device__ unsigned kg_alignments%s[] = {%s}; }`, suffix, strings.Join(append(alignments, "0"), ", "))...)
}

// defineEntry picks an overload by a cast. Its types are looked up as the entry's own are.
func (f *file) defineEntry(suffix string) []ctext.Line {
	entry, site := f.code.Entry.Text, f.site(f.code.Entry.Pos)
	if f.code.Overload == "" {
		return []ctext.Line{lineAt(site, "#define KG_ENTRY%s %s", suffix, entry)}
	}
	name, _, _ := strings.Cut(entry, "<")
	scope := strings.TrimPrefix(strings.TrimSuffix(strings.TrimSpace(name), f.code.BareName()), "::")
	typedef := fmt.Sprintf("typedef void (*kg_overload%s)%s;", suffix, f.code.Overload)
	for _, namespace := range slices.Backward(identifier.FindAllString(scope, -1)) {
		typedef = fmt.Sprintf("namespace %s { %s }", namespace, typedef)
	}
	return []ctext.Line{lineAt(site, "%s", typedef), lineAt(site, "#define KG_ENTRY%s *static_cast<%skg_overload%[1]s>(&%[3]s)", suffix, scope, entry)}
}

func parameterType(i, member int) string {
	return fmt.Sprintf("kg_param<%d, kg_entry%s>", i, launch.MemberSuffix(member))
}

// unsetChecks lists the memory that the spec does not set up. Whether the entry
// uses it is known once it is compiled.
func (f *file) unsetChecks(u *ctext.Unit, member int) (lines []ctext.Line) {
	pos, slots := f.site(f.Kernel.Name.Pos), f.Kernel.Source.Slots
	refuse := func(name, what, form string) {
		lines = append(lines, ownLines("// kg_unset KG_ENTRY%s %s %s(%d): error: %s uses %s, which the spec lacks; add %s to args",
			launch.MemberSuffix(member), name, launch.SiteFile, pos.Line, f.code.Entry.Text, what, form)...)
	}
	for _, v := range u.Constants() {
		name := v.Name.Text
		if !v.Initialised && !fills(f.Kernel.Source, name) {
			refuse(name, "the __constant__ variable "+name, "`"+name+": constant T` or `"+name+": constant [n]T`")
		}
	}
	if u.UsesShared() && !slices.ContainsFunc(slots, func(s spec.Slot) bool { return s.Local }) {
		refuse("__shared__", "extern __shared__ memory", "a line like `tile: shared [n]T`")
	}
	return lines
}

func widthHint(slot spec.Slot) string {
	if slot.Elem == "int" {
		return "; an int has 64 bits in Go, and that of C is int32"
	}
	return ""
}

// elementCode gives the kind and the bytes by which signature.cuh knows a type.
func elementCode(t *ir.Type) string { return fmt.Sprint(t.CUDAKind, ", ", t.Bytes) }
