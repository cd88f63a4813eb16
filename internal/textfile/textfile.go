// Package textfile turns the bytes of a file into text, and edits it in place.
package textfile

import (
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadAtMost returns the start of a file, which may be endless.
func ReadAtMost(path string, bytes int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(file, bytes))
	return data, errors.Join(err, file.Close())
}

// Decode returns a file's text, with \n line ends. A byte order mark selects UTF-16, and is dropped.
// Other bytes stay as they are, so a C string in Latin-1 keeps its value.
func Decode(data []byte) string {
	return strings.ReplaceAll(strings.ReplaceAll(characters(data), "\r\n", "\n"), "\r", "\n")
}

func characters(data []byte) string {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // these decoders never fail
	return string(text)
}
