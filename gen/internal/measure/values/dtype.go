package values

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

// innermost takes the arrays off a type. To NumPy their lengths are more axes.
func innermost(t *ir.Type) (inner *ir.Type, extents []int64) {
	for ; t.Kind == ir.Array; t = t.Elem {
		extents = append(extents, t.Count())
	}
	return t, extents
}

func tuple(extents []int64) string {
	text := strings.ReplaceAll(strings.Trim(fmt.Sprint(extents), "[]"), " ", ", ")
	if len(extents) == 1 {
		text += ","
	}
	return "(" + text + ")"
}

// descrOf spells a type that is no array, as a header does. Padding is a field with no name.
func descrOf(t *ir.Type) string {
	if t.NPY != "" && t.Bytes == 1 {
		return "'|" + t.NPY + "'"
	} else if t.NPY != "" {
		return "'<" + t.NPY + "'"
	}
	var fields []string
	end := int64(0)
	padTo := func(offset int64) {
		if offset > end {
			fields = append(fields, fmt.Sprintf("('', '|V%d')", offset-end))
		}
	}
	for _, field := range t.Fields {
		if field.Blank {
			continue
		}
		padTo(field.Offset)
		inner, extents := innermost(field.Type)
		text := fmt.Sprintf("('%s', %s", field.Name, descrOf(inner))
		if extents != nil {
			text += ", " + tuple(extents)
		}
		fields, end = append(fields, text+")"), field.Offset+field.Type.Bytes
	}
	padTo(t.Bytes)
	return "[" + strings.Join(fields, ", ") + "]"
}

var (
	toJSON        = strings.NewReplacer("'", `"`, "(", "[", ")", "]")
	trailingComma = regexp.MustCompile(`,\s*([\]}])`)
	descrStart    = regexp.MustCompile(`['"]descr['"]\s*:`)
	plainDescr    = regexp.MustCompile(`^([<>|=]?)(\w+)$`)
	errDescr      = errors.New("the header gives no type and shape that can be read")
)

// readDescr returns a string, or a list of fields that are each a list.
func readDescr(header string) (descr any, err error) {
	at := descrStart.FindStringIndex(header)
	if at == nil || json.NewDecoder(strings.NewReader(trailingComma.ReplaceAllString(toJSON.Replace(header[at[1]:]), "$1"))).Decode(&descr) != nil {
		return nil, errDescr
	}
	return descr, nil
}

// A move takes one scalar from an element of a file to one in memory.
type move struct {
	from, to, bytes int64
	swapped         bool
}

// A reading says how the elements of a file, which take so many bytes, become those of a type.
type reading struct {
	moves []move
	bytes int64
}

// add takes the next part of a file's element, for a type that is no array and that starts at an offset.
func (r *reading) add(descr any, t *ir.Type, name string, offset int64) error {
	fields, isRecord := descr.([]any)
	code, _ := descr.(string)
	plain := plainDescr.FindStringSubmatch(code)
	switch {
	case isRecord && t.NPY == "":
		return r.addFields(fields, t, name, offset)
	case isRecord:
		return fmt.Errorf("%s holds records, not %s", name, t.Name)
	case plain == nil:
		return errDescr
	case t.NPY == "":
		return fmt.Errorf("%s holds %s, not records of dtype %s", name, npyName(plain[2]), descrOf(t))
	case plain[2] != t.NPY:
		return fmt.Errorf("%s holds %s, not %s; convert it with astype(%[3]q)", name, npyName(plain[2]), npyName(t.NPY))
	}
	part := t.Columns()[0]
	for _, at := range part.Offsets {
		r.moves = append(r.moves, move{r.bytes + at, offset + at, part.Type.Bytes, plain[1] == ">"})
	}
	r.bytes += t.Bytes
	return nil
}

// addFields goes by names, in any case and order, so a file may be packed or aligned.
func (r *reading) addFields(fields []any, t *ir.Type, name string, offset int64) error {
	left := slices.DeleteFunc(slices.Clone(t.Fields), func(field ir.Field) bool { return field.Blank })
	for _, each := range fields {
		entry, _ := each.([]any)
		if len(entry) < 2 {
			return errDescr
		}
		given := fmt.Sprint(entry[0])
		if gap, err := strconv.ParseUint(strings.TrimPrefix(fmt.Sprint(entry[1]), "|V"), 10, 31); given == "" && err == nil {
			r.bytes += int64(gap)
			continue
		}
		i := slices.IndexFunc(left, func(field ir.Field) bool { return field.Name == given })
		if i < 0 {
			i = slices.IndexFunc(left, func(field ir.Field) bool {
				return strings.EqualFold(field.Name, strings.ReplaceAll(given, "_", ""))
			})
		}
		if i < 0 {
			return fmt.Errorf("%s has a field %q, and the Go type has none; want dtype %s", name, given, descrOf(t))
		}
		if err := r.addField(entry, left[i], offset); err != nil {
			return err
		}
		left = slices.Delete(left, i, i+1)
	}
	if len(left) > 0 {
		return fmt.Errorf("%s has no field %s; want dtype %s", name, left[0].Name, descrOf(t))
	}
	return nil
}

func (r *reading) addField(entry []any, field ir.Field, offset int64) error {
	name, shape := "its field "+field.Name, "[]"
	inner, extents := innermost(field.Type)
	if len(entry) > 2 {
		shape = fmt.Sprint(entry[2])
	}
	if shape != fmt.Sprint(extents) {
		return fmt.Errorf("%s has shape %s, want %v", name, shape, extents)
	}
	for at := int64(0); at < field.Type.Bytes; at += inner.Bytes {
		if err := r.add(entry[1], inner, name, offset+field.Offset+at); err != nil {
			return err
		}
	}
	return nil
}

// apply converts the elements of a file.
func (r *reading) apply(t *ir.Type, data []byte) Array {
	a := Zeros(t, int64(len(data))/r.bytes)
	for i := range a.Len() {
		from, to := data[i*r.bytes:], a.Element(i)
		for _, m := range r.moves {
			if copy(to[m.to:], from[m.from:][:m.bytes]); m.swapped {
				slices.Reverse(to[m.to:][:m.bytes])
			}
		}
	}
	return a
}
