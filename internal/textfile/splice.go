package textfile

import (
	"bytes"
	"cmp"
	"regexp"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
)

// An Edit replaces the bytes From:To of the text that [Decode] gives.
type Edit struct {
	From, To int
	Text     string
}

var (
	lineEnd = regexp.MustCompile(`\r\n|\r|\n`)
	byMark  = map[string]encoding.Encoding{
		"\xef\xbb\xbf": unicode.UTF8BOM,
		"\xff\xfe":     unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"\xfe\xff":     unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
	}
)

// Splice makes edits, which are in order, in a file of Unicode text. They get its encoding and its first line's end.
func Splice(data []byte, edits []Edit) []byte {
	rest, offset := characters(data), 0
	end := cmp.Or(lineEnd.FindString(rest), "\n")
	passTo := func(target int) (passed string) {
		n := 0
		for ; offset < target; offset, n = offset+1, n+1 {
			if strings.HasPrefix(rest[n:], "\r\n") {
				n++
			}
		}
		passed, rest = rest[:n], rest[n:]
		return passed
	}
	var text []byte
	for _, edit := range edits {
		text = append(text, passTo(edit.From)+strings.ReplaceAll(edit.Text, "\n", end)...)
		passTo(edit.To)
	}
	text = append(text, rest...)
	for mark, original := range byMark {
		if bytes.HasPrefix(data, []byte(mark)) {
			text, _ = original.NewEncoder().Bytes(text) // these hold every character
		}
	}
	return text
}
