package draft

import (
	"fmt"
	"go/token"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// A reader knows one file's names.
type reader struct {
	written           *ctext.Unit // as generate reads it
	unit              *ctext.Unit // preprocessed
	isCUDA, testsArch bool
	assigned          map[string]bool // the names that stand before an =, and enumerators
	names             *typeNames
	scope             string // where names are looked up from
	types             goTypes
}

func newReader(written, u *ctext.Unit, types goTypes, isCUDA bool) *reader {
	r := &reader{written: written, unit: u, isCUDA: isCUDA, types: types, assigned: map[string]bool{}, names: &typeNames{byName: map[string][]*typeName{}}}
	r.testsArch = slices.ContainsFunc(written.Directives, func(d ctext.Directive) bool { return ctext.Has(d.Rest, "__CUDA_ARCH__") && ctext.Has(d.Rest, "<", ">") })
	for i, t := range u.Tokens {
		if ctext.HasAt(u.Tokens, i+1, "=") {
			r.assigned[t.Text] = true
		}
	}
	for _, d := range u.Decls() {
		switch tokens := d.Tokens[:len(d.Tokens)-1]; {
		case d.Name == "" && ctext.Has(tokens[:min(2, len(tokens))], "enum") && ctext.Has(tokens, "{"):
			r.in(d.Scope).addEnum(tokens)
		case d.Name == "" && ctext.Has(tokens[:min(2, len(tokens))], "struct") && ctext.Has(tokens, "{"):
			r.in(d.Scope).addStruct(tokens)
		case len(tokens) > 2 && tokens[0].Text == "typedef" && !ctext.Has(tokens, "{"):
			name, rest := ctext.Declared(tokens[1:])
			r.names.add(d.Scope, name, rest, false)
		case len(tokens) > 3 && tokens[0].Text == "using" && tokens[2].Text == "=":
			r.names.add(d.Scope, tokens[1].Text, tokens[3:], false)
		case len(tokens) > 2 && tokens[0].Text == "using" && tokens[1].Text == "namespace":
			r.names.used = append(r.names.used, usedNamespace{d.Scope, ctext.Join(tokens[2:]) + "::"})
		case len(tokens) > 2 && tokens[0].Text == "using" && r.names.find(ctext.Join(tokens[1:]), d.Scope) != nil:
			r.names.add(d.Scope, tokens[len(tokens)-1].Text, tokens[1:], false)
		}
	}
	return r
}

// in returns a reader that looks names up from a namespace.
func (r *reader) in(scope string) *reader {
	inner := *r
	inner.scope = scope
	return &inner
}

// addEnum makes an enum's names stand for its underlying type.
func (r *reader) addEnum(tokens []ctext.Token) {
	head, underlying := tokens[:ctext.Index(tokens, "{")], []ctext.Token{{Text: "int"}}
	for _, t := range tokens[len(head):] {
		r.assigned[t.Text] = true
	}
	if at := ctext.Index(head, ":"); at >= 0 {
		head, underlying = head[:at], head[at+1:]
	}
	if last := len(head) - 1; last >= 0 && head[last].Text != "enum" {
		r.names.add(r.scope, head[last].Text, underlying, false)
	}
	if tokens[0].Text == "typedef" {
		r.names.add(r.scope, tokens[len(tokens)-1].Text, underlying, false)
	}
}

func (r *reader) kernel(d ctext.Decl) *kernel {
	k := &kernel{name: d.Name, entry: d.Scope + d.Name}
	own := r.instantiate(k, d)
	k.sizes = append(k.sizes, r.undefinedSizes(d)...)
	if len(r.unit.KernelsNamed(d.Scope+d.Name)) > 1 && r.isCUDA {
		k.entry += r.overload(d, own)
	}
	var integers []string
	for i, param := range d.Params {
		name, rest := ctext.Declared(param)
		name = k.freeName(name, i)
		t := r.typeOf(rest, own)
		if t.depth == 0 && strings.Contains(t.element, "int") && t.lanes == "" {
			integers = append(integers, name)
		} else if t.depth == 0 {
			t = r.asRecord(k, t)
		}
		k.addArg(name, t)
	}
	r.addVariables(k, d, own)
	if k.generic.key == "" && slices.ContainsFunc(k.args, func(s setting) bool { return s.value == "T" || strings.HasSuffix(s.value, "]T") }) {
		k.generic = setting{"type", "[float32]", "what T may be"}
	}
	k.guessLaunch(d, integers, r.attribute(k, d, own, "reqd_work_group_size"), r.attribute(k, d, own, "__launch_bounds__"), r.attribute(k, d, own, "__cluster_dims__"))
	k.arch = r.guessArch(d)
	return k
}

// asWritten names a kernel in the source that has not been preprocessed.
func (r *reader) asWritten(d ctext.Decl) string {
	if r.written.KernelsNamed(d.Signature()) != nil {
		return d.Signature()
	}
	return d.Scope + d.Name
}

// freeName makes a parameter's name fit for a spec.
func (k *kernel) freeName(name string, position int) string {
	if name == "" {
		name = fmt.Sprint("arg", position+1)
	}
	isTaken := func(s setting) bool { return s.key == name }
	for token.IsKeyword(name) || name == "_" || name == "T" && k.generic.key != "" || slices.ContainsFunc(k.sizes, isTaken) || slices.ContainsFunc(k.args, isTaken) {
		name += "_"
	}
	return name
}

var capitals = regexp.MustCompile(`^[A-Z][A-Z0-9_]*$`)

// undefinedSizes finds the lengths of arrays that a Makefile must have defined.
func (r *reader) undefinedSizes(d ctext.Decl) (sizes []setting) {
	known := map[string]bool{}
	for _, name := range ctext.Names(d.Template, d.Params) {
		known[name] = true
	}
	for i, t := range d.Body[1:] {
		if _, defined := r.written.Macros().Bodies[t.Text]; d.Body[i].Text == "[" && capitals.MatchString(t.Text) && !defined && !known[t.Text] && !r.assigned[t.Text] {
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
		k.obstacle = fmt.Sprintf("%s is of type %s, which needs a Go type of the same layout, under funcs or in a file under go", name, t.name)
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
	code, variables := r.unit.Reach(d.Signature())
	use, taken := ctext.UseIn(code...), map[string]bool{}
	for _, arg := range k.args {
		taken[arg.key] = true
	}
	for _, v := range slices.Concat(r.unit.Inputs(d.Signature()), r.written.Inputs(r.asWritten(d))) {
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
		if expanded := r.unit.VariablesNamed(name); expanded != nil {
			same := expanded[max(slices.IndexFunc(expanded, func(w ctext.Variable) bool { return w.Scope == v.Scope }), 0)]
			v.Type, v.Scope = same.Type, same.Scope
		}
		t := r.in(v.Scope).typeOf(v.Type, own)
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
		return !ctext.Has(v.Type, "__shared__") || !ctext.Has(v.Type, "extern")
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
		k.addArg(k.freeName(strings.TrimLeft(shared[0].Name.Text, "_"), len(k.args)), t)
	}
}
