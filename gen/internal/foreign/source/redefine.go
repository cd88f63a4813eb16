package source

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// A redefinition is the source's own #define of one of the spec's macros. Only the
// compiler knows whether it is in force, and what it comes to.
type redefinition struct {
	ctext.Definition
	want string // the spec's value
	copy string // a macro that keeps its value, whatever becomes of the name
}

func redefinitions(u *ctext.Unit, macros map[string]string) (found []redefinition) {
	for _, d := range u.Definitions() {
		if want, ok := macros[d.Name]; ok && (d.TakesArguments || ctext.Spell(d.Body) != want) {
			found = append(found, redefinition{d, want, fmt.Sprint("KG_REDEFINED_", len(found))})
		}
	}
	return found
}

// withCopies follows each redefinition with its copy, which is thus under the same conditions.
func withCopies(u *ctext.Unit, macros map[string]string) *ctext.Unit {
	found := redefinitions(u, macros)
	if found == nil {
		return u
	}
	var lines []ctext.Line
	next := 0
	for _, r := range found {
		body := r.Body
		if r.TakesArguments {
			body = nil
		}
		lines, next = append(lines, u.Lines[next:r.Last+1]...), r.Last+1
		lines = append(lines, ownLines("#define %s %s", r.copy, ctext.Spell(body))...)
	}
	return ctext.Scan(append(lines, u.Lines[next:]...))
}

// checkPlainRedefinitions finds those conflicts that take no compiler: another number, under no condition.
func (f *file) checkPlainRedefinitions(u *ctext.Unit) {
	for _, r := range redefinitions(u, f.macros()) {
		got, want := plainNumber(ctext.Join(r.Body)), plainNumber(r.want)
		// Numbers that round alike may be equal in C.
		if !r.Conditional && !r.TakesArguments && !math.IsNaN(got+want) && float32(got) != float32(want) {
			f.errs.Addf(u.Lines[r.First].Pos(), "%s", r.conflict())
		}
	}
}

var decimal = regexp.MustCompile(`^\(?(-?(?:0|[1-9]\d*|\d*\.\d*(?:[eE][-+]?\d+)?))[fFlL]*\)?$`)

// plainNumber is NaN for anything but a signed decimal literal.
func plainNumber(text string) float64 {
	if parts := decimal.FindStringSubmatch(text); parts != nil {
		if value, err := strconv.ParseFloat(parts[1], 64); err == nil {
			return value
		}
	}
	return math.NaN()
}

// redefinitionChecks fail at a #define whose value is not the spec's. They follow
// the source, so that the value may use all that it declares.
func (f *file) redefinitionChecks(u *ctext.Unit) (lines []ctext.Line) {
	for _, r := range redefinitions(u, f.macros()) {
		check := "static_assert(%s, %s);"
		if !f.isCUDA() { // an enumerator may compare floats, which an assertion in C may not
			check = "enum { " + r.copy + "_SAME = %s }; _Static_assert(" + r.copy + "_SAME, %s);"
		}
		lines = append(lines, ownLines("#ifdef %s", r.copy)...)
		lines = append(lines, lineAt(u.Lines[r.First].Pos(), check, f.sameValue(u, r), r.message()))
		lines = append(lines, ownLines("#endif")...)
	}
	return lines
}

// sameValue is the condition under which a redefinition does no harm.
func (f *file) sameValue(u *ctext.Unit, r redefinition) string {
	isType := r.Name == "T" && f.Type != ""
	switch {
	case r.TakesArguments, len(r.Body) == 0, strings.Contains(r.want+ctext.Spell(r.Body), `"`), isType && !r.Body[0].IsName(),
		ctext.Expands(r.Body, u.Macros(), f.launchNames(u)...):
		return "0" // a comparison would not compile, and its error would hide the cause
	case isType && f.isCUDA() && f.Records.Type(f.Type).IsRecord():
		return fmt.Sprintf("sizeof((%s *)0 - (%s *)0)", r.copy, r.want) // which compiles only if they are one type
	case isType && f.isCUDA():
		return fmt.Sprintf("kg_is_value<%s>(%s, false)", r.copy, elementCode(f.Records.Type(f.Type)))
	case isType:
		return fmt.Sprintf("__builtin_types_compatible_p(%s, %s)", r.copy, r.want)
	}
	// The signs are compared too, since -1 equals the largest unsigned value.
	return fmt.Sprintf("(%s) == %s && ((%[1]s) > 0) == (%[2]s > 0)", r.copy, r.want)
}

// launchNames lists the names that have no value until the entry runs.
func (f *file) launchNames(u *ctext.Unit) []string {
	names := strings.Fields("threadIdx blockIdx blockDim gridDim warpSize " +
		"get_local_id get_group_id get_global_id get_local_size get_num_groups get_global_size")
	macros := f.macros()
	for _, d := range u.KernelsNamed(f.code.BareName()) {
		names = append(names, slices.DeleteFunc(ctext.Names(d.Params), func(name string) bool { return macros[name] != "" })...)
	}
	return names
}

// message is a C string with no escapes, which compilers would print each in its own way.
func (r redefinition) message() string {
	return `"kerngen: ` + strings.NewReplacer(`"`, "'", `\`, "/").Replace(r.conflict()) + `"`
}

func (r redefinition) conflict() string {
	got, want := "as "+ctext.Spell(r.Body), "the spec as "+r.want
	if r.TakesArguments {
		got = "with parameters"
	} else if len(r.Body) == 0 {
		got = "as nothing"
	}
	if strings.HasPrefix(r.want, "KG_SIZE_") {
		want = "the spec lets it have other values"
	}
	return fmt.Sprintf("the source defines %s %s, and %s; make them agree, or put the #define under #ifndef %[1]s", r.Name, got, want)
}
