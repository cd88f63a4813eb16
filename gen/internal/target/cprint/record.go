package cprint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// RecordSuffix and a slot end the name of a helper for the records in that argument.
const RecordSuffix = "arg"

type record struct {
	printer *Printer
	slot    int
}

func (r *record) footprint() ir.Footprint { return r.printer.footprints()[r.slot] }

// IsRecord is true of arrays, structs and complex numbers.
func (s Scalar) IsRecord() bool { return s.record != nil }

// IsWide is true of a record that no single access can move.
func (s Scalar) IsWide() bool { return s.of.IsWide() }

// Alignment is that of each element of a buffer.
func (s Scalar) Alignment() int64 { return s.of.Alignment() }

// Word is the type in which a block copies elements.
func (s Scalar) Word() Scalar {
	if s.record != nil {
		return Concrete(s.of.Word())
	}
	return s
}

// Zero is an element that is all zeros.
func (s Scalar) Zero() string {
	if s.record != nil {
		return s.record.printer.gather(s.of, nil, "")
	}
	return "0"
}

// Used is a copy of an element that has all that the program uses of it, and reads no other sector.
func (s Scalar) Used(element string) string {
	if !s.IsWide() || !s.record.footprint().Used.SkipSectors(s.of) {
		return element
	}
	return s.record.printer.gather(s.of, s.record.footprint().Used.Pieces(s.of), element)
}

// Update is the statement that stores a new value of an element which was there before. It leaves
// the sectors alone in which the program changes nothing. The value may be %s, and is worked out once.
func (s Scalar) Update(element, value string) string {
	if !s.IsWide() || !s.record.footprint().Written.SkipSectors(s.of) {
		return element + " = " + s.Store(value) + ";"
	}
	stmts := []string{fmt.Sprintf("const %s changed = %s;", s, value)}
	for _, piece := range s.record.footprint().Written.Pieces(s.of) {
		path := s.record.printer.path(s.of, piece)
		stmts = append(stmts, fmt.Sprintf("%s%s = changed%[2]s;", bracketed(element), path))
	}
	return "{\n" + strings.Join(stmts, "\n") + "\n}"
}

func bracketed(element string) string {
	if strings.HasPrefix(element, "*") {
		return "(" + element + ")"
	}
	return element
}

// path is what follows a record to select a piece of it.
func (p *Printer) path(t *ir.Type, piece ir.Piece) (text string) {
	for _, i := range piece.Path {
		if p.Type(t); t.Kind == ir.Array {
			text += fmt.Sprintf(".at[%d]", i)
		} else {
			text += "." + p.fields[t].Of(i)
		}
		t, _ = t.Part(i)
	}
	return text
}

// gather calls a function that makes a record of some pieces of an element, and zeros.
func (p *Printer) gather(t *ir.Type, pieces []ir.Piece, element string) string {
	var params, args []string
	body := fmt.Sprintf("%s record = %s;\n", p.Type(t), p.Dialect.ZeroStruct)
	for i, piece := range pieces {
		params, args = append(params, fmt.Sprintf("%s part%d", p.Type(piece.Type), i)), append(args, bracketed(element)+p.path(t, piece))
		body += fmt.Sprintf("record%s = part%d;\n", p.path(t, piece), i)
	}
	wish := "some_"
	if pieces == nil {
		wish, params = "zero_", []string{"void"}
	}
	name := p.global(body, wish+strings.TrimSuffix(p.Type(t), "_type"), "_fn")
	p.definitions[name] = fmt.Sprintf("KG_INLINE %s %s(%s) {\n%sreturn record;\n}", p.Type(t), name, strings.Join(params, ", "), body)
	return name + "(" + strings.Join(args, ", ") + ")"
}

// memberType is a byte for the bool of a record, since OpenCL leaves the size of its own open.
func (p *Printer) memberType(of, member *ir.Type) string {
	if of.IsRecord() && member == ir.Bool {
		return member.CStored
	}
	return p.Type(member)
}

// padding lists the unsigned integers that fill a record from the end of a field to the next. As members they
// are zeroed and copied like any other, so the same inputs give the same bytes.
func padding(t *ir.Type, field int) (fillers []*ir.Type) {
	at, end := t.Fields[field].Offset+t.Fields[field].Type.Bytes, t.Bytes
	if field+1 < len(t.Fields) {
		end = t.Fields[field+1].Offset
	}
	for t.IsRecord() && at < end {
		fillers = append(fillers, ir.Scalar(fmt.Sprint("uint", 8*(at&-at))))
		at += at & -at
	}
	return fillers
}

// layoutCheck has the compiler hold a record's type against Go's layout.
func (p *Printer) layoutCheck(t *ir.Type, name string) string {
	conditions := []string{fmt.Sprintf("sizeof(%s) == %d", name, t.Bytes)}
	for i, field := range t.Fields {
		if i > 0 {
			conditions = append(conditions, fmt.Sprintf("KG_OFFSET(%s, %s) == %d", name, p.fields[t].Of(i), field.Offset))
		}
	}
	return fmt.Sprintf("\nKG_AS_IN_GO(%s);", strings.Join(conditions, " && "))
}

// table names one, and defines it.
func (p *Printer) table(t *ir.Table) string {
	name := "kg_table_" + p.global(t, t.Name, "")
	if p.definitions[name] == "" {
		p.definitions[name] = fmt.Sprintf("%s %s %s = %s;", p.Dialect.Table, p.Type(t.Of), name, p.initialiser(t))
	}
	return name
}

func (p *Printer) initialiser(e ir.Expr) string {
	table, ok := e.(*ir.Table)
	if !ok {
		return p.expr(e)
	}
	var parts []string
	for i, part := range table.Parts {
		if parts = append(parts, p.initialiser(part)); table.Of.Kind == ir.Struct {
			parts = append(parts, slices.Repeat([]string{"0"}, len(padding(table.Of, i)))...)
		}
	}
	if table.Of.Kind == ir.Array {
		return "{{" + strings.Join(parts, ", ") + "}}"
	}
	return "{" + cmp.Or(strings.Join(parts, ", "), "0") + "}"
}
