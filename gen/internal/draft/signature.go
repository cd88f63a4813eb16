package draft

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/ctext"
)

// A reader knows one file's names.
type reader struct {
	unit    *ctext.Unit
	decls   []ctext.Decl
	macros  map[string][]ctext.Token
	aliases map[string][]ctext.Token // macros and typedefs
}

func newReader(u *ctext.Unit) *reader {
	r := &reader{unit: u, decls: u.Decls(), macros: u.Macros(), aliases: u.Macros()}
	for _, d := range r.decls {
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
	if name := head[len(head)-1].Text; name != "enum" {
		r.aliases[name] = underlying
	}
	if tokens[0].Text == "typedef" {
		r.aliases[tokens[len(tokens)-1].Text] = underlying
	}
}

// A cType is a parameter's type, taken apart.
type cType struct {
	name              string // without qualifiers
	element           string // as a spec writes it; empty if it is not known
	lanes             string // of a vector
	depth             int    // of pointers
	isConst           bool
	local, inConstant bool
}

var elements = map[string]string{
	"bool": "bool", "char": "int8", "short": "int16", "int": "int32", "long": "int64", "longlong": "int64",
	"uchar": "uint8", "ushort": "uint16", "uint": "uint32", "ulong": "uint64", "ulonglong": "uint64",
	"size_t": "uint64", "ptrdiff_t": "int64", "float": "float32", "double": "float64",
	"half": "float16", "__half": "float16", "__nv_bfloat16": "bfloat16", "nv_bfloat16": "bfloat16", "T": "T",
}

var (
	sizedInteger = regexp.MustCompile(`^(u?int(?:8|16|32|64))_t$`)
	vectorType   = regexp.MustCompile(`^(.*?)(2|3|4|8|16)$`)
	qualifiers   = strings.Fields("volatile restrict __restrict __restrict__ global __global private __private signed struct enum std :: " +
		"extern static __device__ __shared__ __constant__ __grid_constant__ ;")
)

func (r *reader) expand(tokens []ctext.Token, own map[string]string, depth int) (words []string) {
	for i := 0; i < len(tokens); i++ {
		switch text := tokens[i].Text; {
		case text == "[":
			words, i = append(words, "*"), len(tokens)
		case ctext.Has(tokens[i+1:min(i+2, len(tokens))], "::"): // aliases are known by their bare names
		case own[text] != "":
			words = append(words, own[text])
		case r.aliases[text] != nil && depth < 16:
			words = append(words, r.expand(r.aliases[text], own, depth+1)...)
		default:
			words = append(words, text)
		}
	}
	return words
}

// typeOf reads a type. A template's own names stand for what own says.
func (r *reader) typeOf(tokens []ctext.Token, own map[string]string) (t cType) {
	unsigned := ""
	for _, word := range r.expand(tokens, own, 0) {
		switch {
		case word == "*":
			t.depth++
		case word == "const":
			t.isConst = t.isConst || t.depth == 0
		case word == "unsigned":
			unsigned = "u"
		case strings.TrimPrefix(word, "__") == "local":
			t.local = true
		case strings.TrimPrefix(word, "__") == "constant":
			t.inConstant = true
		case !slices.Contains(qualifiers, word) && (word != "int" || t.name == ""):
			t.name += word
		}
	}
	if t.name == "" {
		t.name = "int"
	}
	t.name = unsigned + t.name
	if t.element = elements[t.name]; sizedInteger.MatchString(t.name) {
		t.element = strings.TrimSuffix(t.name, "_t")
	} else if parts := vectorType.FindStringSubmatch(t.name); t.element == "" && parts != nil {
		t.element, t.lanes = elements[parts[1]], parts[2]
	}
	return t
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
	r.addVariables(k, d, own)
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
	for _, param := range slices.Concat(d.Template, d.Params) {
		name, _ := ctext.Declared(param)
		known[name] = true
	}
	for i, t := range r.unit.Tokens[1:] {
		known[r.unit.Tokens[i].Text] = known[r.unit.Tokens[i].Text] || t.Text == "="
	}
	for i, t := range d.Body[1:] {
		if _, defined := r.macros[t.Text]; d.Body[i].Text == "[" && capitals.MatchString(t.Text) && !defined && !known[t.Text] {
			known[t.Text], sizes = true, append(sizes, setting{t.Text, "32", "the source does not define it"})
		}
	}
	return sizes
}

func (k *kernel) addArg(name string, t cType) {
	arg := setting{name, "inout []" + t.element, "in, out or inout; and the least length"}
	switch {
	case t.depth == 0 && (t.element == "" || t.lanes != ""), t.depth > 2:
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

// addVariables adds the __constant__ variables that the kernel reaches, and its dynamic shared memory.
func (r *reader) addVariables(k *kernel, d ctext.Decl, own map[string]string) {
	code, used := ctext.Reach(r.decls, r.macros, d.Name)
	for _, v := range ctext.Variables(r.decls, r.macros, "__constant__") {
		name := v.Name.Text
		if v.Initialised || !used[name] || slices.ContainsFunc(k.args, func(s setting) bool { return s.key == name }) {
			continue
		}
		t := r.typeOf(v.Type, own)
		if t.element == "" || t.lanes != "" {
			t.depth = 1
		}
		if t.inConstant = true; t.depth == 0 {
			t.element = "constant " + t.element
		}
		k.addArg(name, t)
	}
	shared := slices.DeleteFunc(ctext.Variables(r.decls, r.macros, "__shared__"), func(v ctext.Variable) bool {
		return !used[v.Name.Text] || !ctext.Has(v.Type, "extern")
	})
	for _, tokens := range code {
		for i, t := range tokens {
			if statement := tokens[i:]; t.Text == "extern" {
				if statement = statement[:max(ctext.Index(statement, ";"), 0)]; ctext.Has(statement, "__shared__") {
					shared = append(shared, ctext.Declarators(statement)...)
				}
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

// usualCounts are names that people give to the threads needed along each axis.
var usualCounts = [3][]string{
	strings.Fields("width w nx cols columns n count size len length"),
	strings.Fields("height h ny rows m"),
	strings.Fields("depth d nz"),
}

// attribute gives the arguments of one that stands before a kernel's name, with macros put in.
func (r *reader) attribute(d ctext.Decl, name string) []string {
	words := r.expand(d.Head, nil, 0)
	at := slices.Index(words, name)
	for end, depth := at+1, 0; at >= 0 && end < len(words); end++ {
		if depth += strings.Count(words[end], "(") - strings.Count(words[end], ")"); depth == 0 && end > at+1 {
			return strings.Split(strings.Join(words[at+2:end], ""), ",")
		}
	}
	return nil
}

func (k *kernel) guessLaunch(d ctext.Decl, integers, required, bounds []string) {
	axes, body := 1, ctext.Join(d.Body)
	for axis, pattern := range []string{`Idx\.y\b|_id\(1\)`, `Idx\.z\b|_id\(2\)`} {
		if regexp.MustCompile(pattern).MatchString(body) {
			axes = axis + 2
		}
	}
	for axis, size := range required[:min(len(required), 3)] {
		if size != "1" {
			axes = max(axes, axis+1)
		}
	}
	threads := make([]string, axes)
	for axis := range threads {
		i := slices.IndexFunc(integers, func(name string) bool { return slices.Contains(usualCounts[axis], strings.ToLower(name)) })
		if threads[axis] = "1"; len(integers) > 0 {
			i = max(i, 0)
			threads[axis] = integers[i]
			integers = slices.Delete(integers, i, i+1)
		}
	}
	k.block = setting{"block", []string{"[256]", "[16, 16]", "[8, 8, 4]"}[axes-1], "see how it is launched"}
	switch {
	case len(required) >= axes:
		k.block = setting{"block", "[" + strings.Join(required[:axes], ", ") + "]", ""}
	case bounds != nil:
		k.block = setting{"block", "[" + strings.Join(blockWithin(bounds[0], axes), ", ") + "]", "__launch_bounds__ allows " + bounds[0] + " threads"}
	}
	k.threads = setting{"threads", "[" + strings.Join(threads, ", ") + "]", "threads in all, not blocks"}
}

// blockWithin spreads at most so many threads over the axes.
func blockWithin(bound string, axes int) []string {
	block := slices.Repeat([]string{"1"}, axes)
	block[0] = bound
	if n, err := strconv.Atoi(bound); err == nil && axes > 1 && n >= 16 {
		block[0], block[1] = "16", strconv.Itoa(n/16)
	}
	return block
}
