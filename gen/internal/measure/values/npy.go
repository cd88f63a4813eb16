package values

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

const npyMagic = "\x93NUMPY"

var (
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
	inner, extents := innermost(t)
	stored, shapeText := npyStored(inner), npyShape.FindStringSubmatch(header)
	descr, err := readDescr(header)
	if err != nil || shapeText == nil {
		return Array{}, errDescr
	}
	var r reading
	if err := r.add(descr, stored, "it", 0); err != nil {
		return Array{}, err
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
	if r.bytes == 0 || int64(len(data))%r.bytes != 0 || int64(len(data))/r.bytes != count {
		return Array{}, fmt.Errorf("it has %d bytes of data, and its shape needs %.0f", len(data), float64(count)*float64(r.bytes))
	}
	own := len(shape) - len(extents)
	if own < 0 || !slices.Equal(shape[own:], extents) {
		return Array{}, fmt.Errorf("its shape is %v, and must end in %v, the lengths of an element", shape, extents)
	}
	a := r.apply(stored, data)
	if npyFortran.MatchString(header) {
		a = a.fromColumnMajor(shape)
	}
	return Array{Type: t, Data: a.as(inner).Data, Shape: shape[:own]}, nil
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
		rowMajor.Data = append(rowMajor.Data, a.Element(at)...)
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
	inner, extents := innermost(a.Type)
	stored := npyStored(inner)
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': False, 'shape': %s, }", descrOf(stored), tuple(slices.Concat(shape, extents)))
	const alignment = 64
	version, lengthBytes := byte(1), 2
	if len(header) > math.MaxUint16-alignment || len(header) != utf8.RuneCountInString(header) {
		version, lengthBytes = 3, 4
	}
	header += strings.Repeat(" ", alignment-1-(len(npyMagic)+2+lengthBytes+len(header))%alignment) + "\n"
	length := binary.LittleEndian.AppendUint32(nil, uint32(len(header)))[:lengthBytes]
	return slices.Concat([]byte(npyMagic), []byte{version, 0}, length, []byte(header), Array{Type: inner, Data: a.Data}.as(stored).Data)
}
