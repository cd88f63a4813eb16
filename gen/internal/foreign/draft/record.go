package draft

import (
	"cmp"
	"fmt"
	"go/format"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// goTypes holds, by name, the Go types for the vectors and structs that kernels take by value.
type goTypes map[string]string

func (r *reader) addStruct(tokens []ctext.Token) {
	open, end := ctext.Index(tokens, "{"), len(tokens)-1
	if tokens[0].Text == "typedef" {
		end--
	}
	if !ctext.HasAt(tokens, end, "}") || ctext.Has(tokens[:open], ":", "(") {
		return // it has a base, or an alignment of its own
	}
	for _, name := range []ctext.Token{tokens[open-1], tokens[len(tokens)-1]} {
		r.names.add(r.scope, name.Text, tokens[open+1:end], true)
	}
}

// asRecord gives a vector, or a struct of plain data, a Go type as its element.
func (r *reader) asRecord(k *kernel, t cType) cType {
	name, spelt := exported(t.name), r.spellInGo(t, 0)
	if t.lanes != "" {
		name = exported(strings.TrimRight(t.name, "0123456789")) + r.lanes(t)
	}
	if t.element != "" && t.lanes == "" || spelt == "" {
		return t
	}
	formatted, _ := format.Source([]byte("type _ " + spelt)) // its words are all Go's
	spelt = strings.ReplaceAll(strings.TrimPrefix(string(formatted), "type _ "), "\t", "    ")
	for cmp.Or(r.types[name], spelt) != spelt {
		name += "_"
	}
	r.types[name], k.records = spelt, append(k.records, name)
	return cType{name: t.name, element: name}
}

// lanes counts the padding of OpenCL's vectors of three.
func (r *reader) lanes(t cType) string {
	if t.lanes == "3" && !r.isCUDA {
		return "4"
	}
	return t.lanes
}

// spellInGo is empty for a type with anything but numbers, arrays and structs of those.
func (r *reader) spellInGo(t cType, depth int) string {
	const maxDepth, maxBytes = 8, 4096
	switch {
	case t.depth > 0 || t.function || t.element == "T" || strings.HasSuffix(t.element, "float16") || depth > maxDepth:
		return ""
	case t.element != "" && t.lanes != "":
		if depth > 0 && (t.lanes != "3" || !r.isCUDA) { // Go would not align it
			return ""
		}
		return "[" + r.lanes(t) + "]" + t.element
	case t.element != "":
		return t.element
	}
	if t.record == nil {
		return ""
	}
	fields := ""
	for members := t.record.tokens; len(members) > 0; {
		statement := ctext.Before(members, ";")
		variables := ctext.Declarators(statement)
		if variables == nil || ctext.Has(statement, "(", "{", ":", "static", "typedef", "using") {
			return ""
		}
		for _, v := range variables {
			element := ctext.Before(v.Type, "[")
			extents, spelt := ctext.Join(v.Type[len(element):]), r.spellInGo(r.in(t.record.scope).typeOf(element, nil), depth+1)
			if spelt == "" || len(fields) > maxBytes || strings.Trim(extents, "[]0123456789") != "" || strings.Contains(extents, "[]") {
				return ""
			}
			fields += fmt.Sprintln(exported(v.Name.Text), extents+spelt)
		}
		members = members[min(len(statement)+1, len(members)):]
	}
	if fields == "" {
		return ""
	}
	return "struct {\n" + fields + "}"
}

// exported turns max_speed into MaxSpeed.
func exported(name string) (joined string) {
	for part := range strings.SplitSeq(name, "_") {
		joined += strings.ToUpper(part[:min(len(part), 1)]) + part[min(len(part), 1):]
	}
	if joined == "" || joined[0] < 'A' {
		return "X" + joined
	}
	return joined
}
