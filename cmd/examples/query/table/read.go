// Package table reads the columns of a CSV file as numbers, and answers a question about them.
package table

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/kerngen/kerngen/internal/textfile"
)

// A File is a table with a header row.
type File struct {
	Name         string
	Data         []byte
	DecimalComma bool
}

const (
	delimiters = ",;\t|"
	titleRows  = 20 // the most rows above the header
)

// read returns the named columns.
func (f File) read(names []string) (map[string]*column, error) {
	text := textfile.Decode(f.Data)
	if err := f.checkText(text); err != nil {
		return nil, err
	}
	reader, header, err := f.findHeader(text, names)
	if err != nil {
		return nil, err
	}
	columns := map[string]*column{}
	for _, name := range names {
		field := find(header, name)
		if again := find(header[field+1:], name); again >= 0 {
			return nil, fmt.Errorf("%v: a second column is named %q", f.place(reader, field+1+again), name)
		}
		columns[name] = &column{name: header[field], field: field, decimalComma: f.DecimalComma}
	}
	for {
		row, err := f.next(reader)
		switch {
		case errors.Is(err, io.EOF):
			return columns, nil
		case err != nil:
			return nil, err
		case width(header) > 1 && slices.Equal(row, header): // of files that were joined
			continue
		case len(row) < width(header) || width(row) > len(header):
			return nil, fmt.Errorf("%v: the header has %d cells, and this row has %d",
				f.place(reader, min(len(row)-1, len(header))), len(header), len(row))
		}
		for _, c := range columns {
			c.cells = append(c.cells, cell{row[c.field], f.place(reader, c.field)})
		}
	}
}

func (f File) checkText(text string) error {
	bad := strings.IndexFunc(text, func(r rune) bool { return r == utf8.RuneError || r == 0 })
	if bad < 0 {
		return nil
	}
	at := place{f.Name, 1 + strings.Count(text[:bad], "\n"), bad - strings.LastIndexByte(text[:bad], '\n')}
	return fmt.Errorf("%v: this is not UTF-8 text; save the file as CSV in UTF-8", at)
}

// findHeader returns the first row that has all the names, and is fuller than the title above it.
// The delimiter is the first that gives such a row.
func (f File) findHeader(text string, names []string) (*csv.Reader, []string, error) {
	failure, fullest := fmt.Errorf("%s: the file has no rows", f.Name), 0
	for _, delimiter := range delimiters {
		reader, above := csv.NewReader(strings.NewReader(text)), 0
		reader.Comma, reader.FieldsPerRecord, reader.TrimLeadingSpace = delimiter, -1, delimiter != '\t'
		for range titleRows + 1 {
			row, err := f.next(reader)
			if err != nil {
				if fullest == 0 && !errors.Is(err, io.EOF) {
					failure = err
				}
				break
			}
			if width(row) <= above {
				continue
			}
			above = width(row)
			missing := slices.IndexFunc(names, func(name string) bool { return find(row, name) < 0 })
			if missing < 0 {
				return reader, row, nil
			}
			if above > fullest {
				fullest, failure = above, fmt.Errorf("%v: no column is named %q; the header has %.40q", f.place(reader, 0), names[missing], row)
			}
		}
	}
	return nil, nil, failure
}

// next returns the next row that is not empty, without the space around its cells.
func (f File) next(reader *csv.Reader) (row []string, err error) {
	for width(row) == 0 {
		if row, err = reader.Read(); err != nil {
			if bad := new(csv.ParseError); errors.As(err, &bad) {
				return nil, fmt.Errorf("%v: %w, in the row that starts on line %d", place{f.Name, bad.Line, bad.Column}, bad.Err, bad.StartLine)
			}
			return nil, err
		}
		for i := range row {
			row[i] = norm.NFC.String(strings.TrimSpace(row[i]))
		}
	}
	return row, nil
}

// width counts a row's cells up to the last that is filled.
func width(row []string) int {
	n := len(row)
	for n > 0 && row[n-1] == "" {
		n--
	}
	return n
}

func find(header []string, name string) int {
	return slices.IndexFunc(header, func(cell string) bool { return strings.EqualFold(cell, norm.NFC.String(name)) })
}

type place struct {
	file         string
	line, column int
}

func (p place) String() string { return fmt.Sprintf("%s:%d:%d", p.file, p.line, p.column) }

func (f File) place(reader *csv.Reader, field int) place {
	line, column := reader.FieldPos(field)
	return place{f.Name, line, column}
}
