package draft

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// A reader knows one file's names.
type reader struct {
	unit     *ctext.Unit
	assigned map[string]bool          // the names that stand before an =
	aliases  map[string][]ctext.Token // macros and typedefs
}

func newReader(u *ctext.Unit) *reader {
	r := &reader{unit: u, assigned: map[string]bool{}, aliases: maps.Clone(u.Macros().Bodies)}
	for i, t := range u.Tokens {
		if ctext.HasAt(u.Tokens, i+1, "=") {
			r.assigned[t.Text] = true
		}
	}
	for _, d := range u.Decls() {
		switch tokens := d.Tokens[:len(d.Tokens)-1]; {
		case d.Name == "" && ctext.Has(tokens[:min(2, len(tokens))], "enum") && ctext.Has(tokens, "{"):
			r.addEnum(tokens)
		case len(tokens) > 2 && tokens[0].Text == "typedef" && !ctext.Has(tokens, "{"):
			name, rest := ctext.Declared(tokens[1:])
			r.aliases[name] = rest
		case len(tokens) > 3 && tokens[0].Text == "using" && tokens[2].Text == "=":
			r.aliases[tokens[1].Text] = tokens[3:]
		}
	}
	return r
}

// addEnum makes an enum's names stand for its underlying type.
func (r *reader) addEnum(tokens []ctext.Token) {
	head, underlying := tokens[:ctext.Index(tokens, "{")], []ctext.Token{{Text: "int"}}
	if at := ctext.Index(head, ":"); at >= 0 {
		head, underlying = head[:at], head[at+1:]
	}
	if last := len(head) - 1; last >= 0 && head[last].Text != "enum" {
		r.aliases[head[last].Text] = underlying
	}
	if tokens[0].Text == "typedef" {
		r.aliases[tokens[len(tokens)-1].Text] = underlying
	}
}

func (r *reader) kernel(d ctext.Decl) *kernel {
	k := &kernel{name: d.Name, entry: d.Scope + d.Name}
	own := k.instantiate(d)
	k.sizes = append(k.sizes, r.undefinedSizes(d)...)
	var integers []string
	for i, param := range d.Params {
		name, rest := ctext.Declared(param)
		name = goName(name, i)
		t := r.typeOf(rest, own)
		if k.addArg(name, t); t.depth == 0 && strings.Contains(t.element, "int") {
			integers = append(integers, name)
		}
	}
	if _, found := r.unit.Overload(d); found {
		k.obstacle = d.Name + " is overloaded, and a spec cannot pick an overload; rename it, or make it a template"
	} else {
		r.addVariables(k, d, own)
	}
	if k.generic.key == "" && slices.ContainsFunc(k.args, func(s setting) bool { return strings.HasSuffix(s.value, "T") }) {
		k.generic = setting{"type", "[float32]", "what T may be"}
	}
	k.guessLaunch(d, integers, r.attribute(d, "reqd_work_group_size"), r.attribute(d, "__launch_bounds__"))
	return k
}

// instantiate binds a template's first type to T, and its integers to sizes.
func (k *kernel) instantiate(d ctext.Decl) map[string]string {
	own := map[string]string{}
	var arguments []string
	for _, param := range d.Template {
		switch name, rest := ctext.Declared(param); {
		case ctext.Has(rest, "typename", "class"):
			own[name], arguments = "T", append(arguments, "T")
			k.generic = setting{"type", "[float32]", "what the template's types may be"}
		default:
			name = goName(name, len(arguments))
			value := "32"
			if ctext.Has(rest, "bool") {
				value = "1"
			}
			k.sizes, arguments = append(k.sizes, setting{name, value, "the template's argument"}), append(arguments, name)
		}
	}
	if arguments != nil {
		k.entry += "<" + strings.Join(arguments, ", ") + ">"
	}
	return own
}

var capitals = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

// undefinedSizes finds the lengths of arrays that a Makefile must have defined.
func (r *reader) undefinedSizes(d ctext.Decl) (sizes []setting) {
	known := map[string]bool{}
	for _, name := range ctext.Names(d.Template, d.Params) {
		known[name] = true
	}
	for i, t := range d.Body[1:] {
		if _, defined := r.unit.Macros().Bodies[t.Text]; d.Body[i].Text == "[" && capitals.MatchString(t.Text) && !defined && !known[t.Text] && !r.assigned[t.Text] {
			known[t.Text], sizes = true, append(sizes, setting{t.Text, "32", "the source does not define it"})
		}
	}
	return sizes
}

func (k *kernel) addArg(name string, t cType) {
	arg := setting{name, "inout []" + t.element, "in, out or inout; and the least length"}
	switch {
	case t.function:
		k.obstacle = name + " points to a function, which Go cannot pass"
		arg = setting{name, "function", ""}
	case t.depth == 0 && (t.element == "" || t.lanes != ""):
		k.obstacle = fmt.Sprintf("%s is of type %s, which needs a type of the same layout in a file under go", name, t.name)
		arg = setting{name, t.name, ""}
	case t.depth > 2:
		k.obstacle = fmt.Sprintf("%s is of type %s, which Go cannot pass", name, t.name+strings.Repeat("*", t.depth))
		arg = setting{name, t.name, ""}
	case t.depth == 0:
		arg = setting{name, t.element, ""}
	case t.local:
		arg = setting{name, "shared [256]" + t.element, "the length"}
	case t.inConstant:
		arg = setting{name, "constant []" + t.element, "the least length"}
	case t.isConst:
		arg = setting{name, "in []" + t.element, "the least length"}
	}
	switch {
	case t.depth > 0 && t.element == "":
		arg.value, arg.guess = arg.value+"uint8", arg.guess+"; and the elements of a "+t.name
	case t.depth > 0 && t.lanes != "":
		arg.guess += ", with " + t.lanes + " elements to a " + t.name
	}
	if t.depth == 2 {
		arg.value = strings.Replace(arg.value, "[]", "batch []", 1)
	}
	k.args = append(k.args, arg)
}

// addVariables adds the variables that the kernel needs the host to set, and its dynamic shared memory.
func (r *reader) addVariables(k *kernel, d ctext.Decl, own map[string]string) {
	code, variables := r.unit.Reach(d.Scope + d.Name)
	use, taken := ctext.UseIn(code...), map[string]bool{}
	for _, arg := range k.args {
		taken[arg.key] = true
	}
	for _, v := range r.unit.Inputs(d.Scope + d.Name) {
		name := v.Name.Text
		if v.Changed && !use.MayWrite(v.Variable) { // it reads what another kernel left
			continue
		}
		if what := v.Unfillable(); what != "" {
			k.obstacle = "the variable " + name + " is " + what + ", which a spec cannot fill; make it a parameter"
		}
		if taken[name] {
			continue
		}
		taken[name] = true
		t := r.typeOf(v.Type, own)
		if t.element == "" || t.lanes != "" {
			t.depth = 1
		}
		if t.inConstant = true; t.depth == 0 {
			t.element = "constant " + t.element
		}
		if k.addArg(name, t); v.Changed {
			k.args[len(k.args)-1].guess = "host code resets it; keep this in the kernels that should start afresh"
		}
	}
	shared := slices.DeleteFunc(variables, func(v ctext.Variable) bool {
		return !ctext.Expands(v.Type, r.unit.Macros(), "__shared__") || !ctext.Has(v.Type, "extern")
	})
	for _, tokens := range code {
		for _, statement := range ctext.Statements(tokens, "extern") {
			if ctext.Has(statement, "__shared__") {
				shared = append(shared, ctext.Declarators(statement)...)
			}
		}
	}
	if len(shared) > 0 { // they all start at one address
		t := r.typeOf(shared[0].Type, own)
		if t.local, t.depth = true, 1; k.generic.key != "" && !slices.Contains(d.Body, shared[0].Name) {
			t.element, t.lanes = "T", "" // a helper's array is cast to the template's type
		}
		k.addArg(goName(strings.TrimLeft(shared[0].Name.Text, "_"), len(k.args)), t)
	}
}
