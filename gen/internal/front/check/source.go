package check

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"sort"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// A source is a Go file pieced together from parts of a spec. It can tell where
// in the spec each of its bytes came from.
type source struct {
	text   strings.Builder
	pieces []piece
}

type piece struct {
	start int
	place func(offset int) diag.Pos
}

func newSource(pos diag.Pos) *source {
	s := &source{}
	s.printf(pos, "package kernel\n")
	return s
}

// enclose makes a file of one piece of the user's text.
func enclose(text spec.Text, before, after string) *source {
	s := newSource(text.PosAt(0))
	s.printf(text.PosAt(0), "%s", before)
	s.quote(text, 0, len(text.Value))
	s.printf(text.PosAt(len(text.Value)), "%s", after)
	return s
}

// printf adds text of our own, to be blamed on one place.
func (s *source) printf(pos diag.Pos, format string, args ...any) {
	s.pieces = append(s.pieces, piece{s.text.Len(), func(int) diag.Pos { return pos }})
	fmt.Fprintf(&s.text, format, args...)
}

// quote adds a stretch of the user's text, and ends the line.
func (s *source) quote(text spec.Text, from, to int) {
	s.pieces = append(s.pieces, piece{s.text.Len(), func(offset int) diag.Pos { return text.PosAt(from + offset) }})
	s.text.WriteString(text.Value[from:to] + "\n")
}

// offset undoes the numbering of a file set that holds only this file.
func offset(pos token.Pos) int { return int(pos) - 1 }

func (s *source) place(offset int) diag.Pos {
	i := max(0, sort.Search(len(s.pieces), func(i int) bool { return s.pieces[i].start > offset })-1)
	return s.pieces[i].place(offset - s.pieces[i].start)
}

func (s *source) pos(node ast.Node) diag.Pos { return s.place(offset(node.Pos())) }

// parse returns nil after a syntax error. It reports only the first, as the
// others mostly follow from it.
func (s *source) parse(errs *diag.List) (*token.FileSet, *ast.File) {
	if s.text.Len() > maxCodeBytes {
		errs.Addf(s.place(maxCodeBytes), "the code is longer than %d KiB", maxCodeBytes>>10)
		return nil, nil
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", s.text.String(), parser.SkipObjectResolution)
	var list scanner.ErrorList
	if errors.As(err, &list) {
		at := list[0].Pos.Offset
		errs.Addf(s.place(at), "%s%s", list[0].Msg, syntaxHint(s.text.String(), at))
		return nil, nil
	}
	if node, problem := oversizedType(file); node != nil {
		errs.Addf(s.pos(node), "written out in full, %s", problem)
		return nil, nil
	}
	return files, file
}
