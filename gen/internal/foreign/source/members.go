package source

// This finds the types of a struct's members, where Go has no names for them.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// membersAre is the condition under which what lies at a path holds nothing but lanes, of which it has room for count.
func (c *layoutCheck) membersAre(lane *ir.Type, count int64, path string) string {
	if c.isCUDA() {
		return fmt.Sprintf("kg_lanes<KG_TYPE_OF(%s), %s>::kg_value", c.value(path), elementCode(lane))
	}
	var terms []string
	for _, leaf := range c.leaves() {
		if strings.HasPrefix(leaf, "."+path+".") || strings.HasPrefix(leaf, "."+path+"[") {
			terms = append(terms, "("+isOpenCL(c.value(leaf[1:]), lane, "", func(room int64) bool { return room <= count })+")")
		}
	}
	if terms == nil {
		return "0"
	}
	return "(" + strings.Join(terms, " && ") + ")"
}

// keywords can stand where structsIn looks for a member's name.
var keywords = strings.Fields(`auto bool break char char8_t char16_t char32_t class const constexpr continue default delete do double else enum
	explicit extern false float friend inline int long mutable new noexcept nullptr operator register return short signed static struct this
	thread_local throw true try typedef typename union unsigned virtual void volatile wchar_t`)

// memberProbes lets layout.cuh ask any class for a member of each name that the source has.
func memberProbes(u *ctext.Unit) []ctext.Line {
	var names []string
	for _, members := range structsIn(u) {
		names = slices.AppendSeq(names, maps.Values(members))
	}
	names = slices.DeleteFunc(names, func(name string) bool { return slices.Contains(keywords, name) || strings.HasPrefix(name, "__") })
	slices.Sort(names)
	names = slices.Compact(names)
	lines := ownLines("struct kg_probes {\n    template <class> static int kg_member(...);")
	for i, name := range names {
		lines = append(lines, ownLines("#ifndef %s\n    template <class kg_T> static auto kg_member(char (*)[%d]) -> "+
			"decltype((void)sizeof(((kg_T *)0)->%[1]s), &kg_T::%[1]s);\n#endif", name, i+1)...)
	}
	return append(lines, ownLines("    static constexpr int kg_names = %d;\n};", len(names)+1)...)
}

// withFriends lets those probes see private members.
func withFriends(u *ctext.Unit) *ctext.Unit {
	lines := slices.Clone(u.Lines)
	for i, t := range slices.Backward(u.Tokens) {
		if ctext.HasAt(u.Tokens, i, "public", "protected", "private") && ctext.HasAt(u.Tokens, i+1, ":") {
			lines[t.Line].Text = lines[t.Line].Text[:t.Col] + "friend ::kg_probes; " + lines[t.Line].Text[t.Col:]
		}
	}
	if slices.Equal(lines, u.Lines) {
		return u
	}
	return ctext.Scan(append(ownLines("struct kg_probes;"), lines...))
}

// cTypes has the leaves of each typedef and each "struct tag". A leaf is a path to a scalar or a vector, such as ".at[0].x".
type cTypes map[string][]string

// maxLeaves bounds what nested structs can expand to.
const maxLeaves = 4096

// leavesOf reads a typedef from the text, since OpenCL C cannot ask for a member that may be absent.
func (f *file) leavesOf(lines []ctext.Line, name string) []string {
	u, types := ctext.Scan(lines), cTypes{}
	if expanded := u.Preprocess("opencl", f.defines(nil), new(diag.List)); expanded != nil {
		u = expanded
	}
	for range 2 { // a typedef may come before its struct
		for _, d := range u.Decls() {
			if d.Name == "" && ctext.Has(d.Tokens, "typedef", "struct", "union") {
				if declared := types.read(d.Tokens[:len(d.Tokens)-1]); ctext.Has(d.Tokens, "typedef") {
					maps.Copy(types, declared)
				}
			}
		}
	}
	return types[name]
}

// read gives the leaves of each name that a statement declares. An anonymous struct has the empty name.
func (types cTypes) read(statement []ctext.Token) cTypes {
	base, declared := []string{""}, cTypes{}
	if open := ctext.Index(statement, "{"); open > 0 && !ctext.Has(statement[:open], "enum", "=") {
		tag := "struct " + statement[open-1].Text
		base, statement = types.readBody(statement[open+1:])
		types[tag], declared[""] = base, base
		statement = append([]ctext.Token{{Text: "int"}}, statement...)
	}
	for _, v := range ctext.Declarators(statement) {
		leaves, words := base, ctext.Before(v.Type, "[")
		for i, word := range words {
			if ctext.HasAt(words, i-1, "struct", "union") {
				word.Text = "struct " + word.Text
			}
			if known := types[word.Text]; known != nil {
				leaves = known
			}
		}
		if delete(declared, ""); v.IsPointer() {
			leaves = []string{""}
		}
		for _, leaf := range leaves {
			declared[v.Name.Text] = append(declared[v.Name.Text], strings.Repeat("[0]", strings.Count(ctext.Join(v.Type), "["))+leaf)
		}
	}
	return declared
}

// readBody takes what follows a struct's opening brace, and also returns what follows the closing one.
func (types cTypes) readBody(tokens []ctext.Token) (leaves []string, rest []ctext.Token) {
	for i, start, depth := 0, 0, 0; i < len(tokens) && len(leaves) <= maxLeaves; i++ {
		switch text := tokens[i].Text; {
		case text == "{":
			depth++
		case text == "}" && depth == 0:
			return leaves, tokens[i+1:]
		case text == "}":
			depth--
		case text == ";" && depth == 0:
			members := types.read(tokens[start:i])
			for _, name := range slices.Sorted(maps.Keys(members)) {
				for _, leaf := range members[name] {
					leaves = append(leaves, strings.TrimSuffix("."+name, ".")+leaf)
				}
			}
			start = i + 1
		}
	}
	return []string{""}, nil
}
