package values

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

const npyMagic = "\x93NUMPY"

var (
	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*['"]([<>|=]?)(\w+)['"]`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*True`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

// npyStored is the type that a file holds. Where NumPy lacks t, the type that t is computed in loses none of it.
func npyStored(t *ir.Type) *ir.Type {
	if t.NPY == "" {
		return t.Computed()
	}
	return t
}

// npyName spells a code such as f8 as NumPy's users know it.
func npyName(code string) string {
	kind := map[byte]string{'i': "int", 'u': "uint", 'f': "float", 'c': "complex"}[code[0]]
	if width, err := strconv.Atoi(code[1:]); err == nil && kind != "" {
		return fmt.Sprint(kind, 8*width)
	}
	if code == "b1" {
		return "bool"
	}
	return "type " + code
}

// DecodeNPY reads a .npy file that holds elements of type t.
func DecodeNPY(t *ir.Type, file []byte) (Array, error) {
	header, data, err := splitNPY(file)
	if err != nil {
		return Array{}, err
	}
	stored := npyStored(t)
	descr, shapeText := npyType.FindStringSubmatch(header), npyShape.FindStringSubmatch(header)
	if descr == nil || shapeText == nil {
		return Array{}, errors.New("the header gives no plain type and shape; records and objects cannot be read")
	}
	if descr[2] != stored.NPY {
		return Array{}, fmt.Errorf("it holds %s, not %s; convert it with astype(%[2]q)", npyName(descr[2]), stored.Name)
	}
	var shape []int64
	count := int64(1)
	for text := range strings.FieldsFuncSeq(shapeText[1], func(r rune) bool { return r < '0' || r > '9' }) {
		extent, err := strconv.ParseInt(text, 10, 40)
		if err != nil || extent > 0 && count > 1<<40/extent {
			return Array{}, fmt.Errorf("its shape (%s) is too large", shapeText[1])
		}
		shape, count = append(shape, extent), count*extent
	}
	if int64(len(data)) != count*stored.Bytes {
		return Array{}, fmt.Errorf("it has %d bytes of data, and its shape needs %d", len(data), count*stored.Bytes)
	}
	a := Array{Type: stored, Data: bytes.Clone(data)}
	if descr[1] == ">" {
		for element := range slices.Chunk(a.Data, int(stored.Bytes)) {
			slices.Reverse(element)
		}
	}
	if npyFortran.MatchString(header) {
		a = a.fromColumnMajor(shape)
	}
	a = a.as(t)
	a.Shape = shape
	return a, nil
}

func splitNPY(file []byte) (header string, data []byte, err error) {
	rest, ok := bytes.CutPrefix(file, []byte(npyMagic))
	if !ok || len(rest) < 6 {
		return "", nil, errors.New("it is not a .npy file")
	}
	var length int
	switch version := rest[0]; version {
	case 1:
		length, rest = int(binary.LittleEndian.Uint16(rest[2:])), rest[4:]
	case 2, 3:
		length, rest = int(binary.LittleEndian.Uint32(rest[2:])), rest[6:]
	default:
		return "", nil, fmt.Errorf("it is of .npy version %d, and only 1 to 3 can be read", version)
	}
	if length > len(rest) {
		return "", nil, errors.New("it ends inside its header")
	}
	return string(rest[:length]), rest[length:], nil
}

func (a Array) fromColumnMajor(shape []int64) Array {
	rowMajor := Array{Type: a.Type}
	for i := range a.Len() {
		at := int64(0)
		for _, extent := range slices.Backward(shape) {
			at, i = at*extent+i%extent, i/extent
		}
		rowMajor.appendBits(a.bits(at))
	}
	return rowMajor
}

// as converts between float types.
func (a Array) as(t *ir.Type) Array {
	if a.Type == t {
		return a
	}
	converted := Array{Type: t}
	for i := range a.Len() {
		converted.appendFloat(a.float(i))
	}
	return converted
}

// EncodeNPY returns the array as a .npy file.
func (a Array) EncodeNPY(shape []int64) []byte {
	stored := npyStored(a.Type)
	order, extents := "<", ""
	if stored.Bytes == 1 {
		order = "|"
	}
	for _, extent := range shape {
		extents += fmt.Sprint(extent, ", ")
	}
	if extents = strings.TrimSuffix(extents, " "); len(shape) > 1 {
		extents = strings.TrimSuffix(extents, ",")
	}
	header := fmt.Sprintf("{'descr': '%s%s', 'fortran_order': False, 'shape': (%s), }", order, stored.NPY, extents)
	const before, alignment = len(npyMagic) + 4, 64
	header += strings.Repeat(" ", alignment-1-(before+len(header))%alignment) + "\n"
	file := binary.LittleEndian.AppendUint16([]byte(npyMagic+"\x01\x00"), uint16(len(header)))
	return append(append(file, header...), a.as(stored).Data...)
}
