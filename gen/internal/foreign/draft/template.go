package draft

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

var (
	indexType = regexp.MustCompile(`(?i)idx|index|offset|size|count|int`)
	word      = regexp.MustCompile(`\w+`)
	number    = regexp.MustCompile(`^[1-9]\d*$`)
)

// instantiate binds a template's types to T, and its values to sizes. It returns what each of its names then stands for.
func (r *reader) instantiate(k *kernel, d ctext.Decl) map[string]string {
	own := map[string]string{}
	if at := ctext.Index(d.Tokens, d.Name); d.Template == nil && ctext.HasAt(d.Tokens, at+1, "<") { // a specialisation
		k.entry += ctext.Spell(ctext.Before(d.Tokens[at+1:], "("))
	}
	if d.Template == nil {
		return own
	}
	clashing := r.clashing(d)
	var arguments []string
	for i, param := range d.Template {
		name, rest := ctext.Declared(param)
		given := param[len(ctext.Before(param, "=")):]
		switch isType := ctext.HasAt(param, 0, "typename", "class") && !ctext.Has(rest, "::"); {
		case name == "" && len(given) > 0: // a constraint
			continue
		case isType && len(given) > 1 && k.generic.key != "":
			own[name] = substitute(ctext.Spell(given[1:]), own)
		case isType && indexType.MatchString(name):
			own[name] = "int"
		case isType && clashing["T"]:
			own[name] = "float"
		case isType:
			own[name], k.generic = "T", setting{"type", "[float32]", "what the template's types may be"}
		default:
			size := name
			for clashing[size] || size == "T" {
				size += "_"
			}
			own[name] = k.addSize(k.freeName(size, i), rest, given, r.typeOf(rest, own))
		}
		arguments = append(arguments, own[name])
	}
	k.entry += "<" + strings.Join(arguments, ", ") + ">"
	return own
}

// addSize returns the template's argument.
func (k *kernel) addSize(name string, declared, given []ctext.Token, t cType) string {
	value := "32"
	switch spelt := ctext.Join(declared); {
	case len(given) == 2 && number.MatchString(given[1].Text):
		value = given[1].Text
	case t.element == "bool":
		value = "1"
	case t.element == "" || len(declared) == 1 && spelt != "int" && spelt != "unsigned" && t.name == "int": // an enum, to which no number converts
		return spelt + "{}"
	}
	k.sizes = append(k.sizes, setting{name, value, "the template's argument"})
	return name
}

// clashing has the names that cannot be macros, since the code which a kernel needs has them for more than parameters.
func (r *reader) clashing(kernel ctext.Decl) map[string]bool {
	entry, names := r.asWritten(kernel), map[string]bool{}
	if !r.written.Defines(entry) {
		return names
	}
	needed := r.written.WithoutHostCode(entry).Excerpt([]string{entry}, nil)
	for _, d := range needed.Decls() {
		hidden := ctext.Names(d.Template, d.Params)
		for _, t := range d.Tokens {
			names[t.Text] = names[t.Text] || !slices.Contains(hidden, t.Text)
		}
	}
	for name := range needed.Macros().Bodies {
		names[name] = true
	}
	return names
}

func substitute(text string, own map[string]string) string {
	return word.ReplaceAllStringFunc(text, func(name string) string {
		if bound, ok := own[name]; ok {
			return bound
		}
		return name
	})
}

// overload spells the parameters by which a spec picks one.
func (r *reader) overload(d ctext.Decl, own map[string]string) string {
	return "(" + substitute(strings.ReplaceAll(strings.Join(d.ParamTypes(), ", "), "__grid_constant__ ", ""), own) + ")"
}
