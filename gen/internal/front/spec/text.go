package spec

import (
	"go/scanner"
	"go/token"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// A Text is Go source from a spec, which knows where each of its bytes stood.
type Text struct {
	Value  string
	start  diag.Pos
	places []place // for each byte of Value
}

type place struct{ line, col int32 }

// PosAt returns the place of the byte at an offset, or of the nearest one.
func (t Text) PosAt(offset int) diag.Pos {
	if len(t.places) == 0 {
		return t.start
	}
	p := t.places[max(0, min(offset, len(t.places)-1))]
	return diag.Pos{File: t.start.File, Line: int(p.line), Col: int(p.col)}
}

// statementEnd matches a line that Go would end with a semicolon.
var statementEnd = regexp.MustCompile(`([\pL\d_)\]}]|\+\+|--)$`)

// lostLineEnd finds a line that YAML has folded into the statement or comment before it.
func (t Text) lostLineEnd() (diag.Pos, bool) {
	start, end := 0, 0 // of the visible text on the current line of the file
	for offset, char := range t.Value {
		if char == '\n' {
			start, end = offset+1, offset+1
		}
		if unicode.IsSpace(char) {
			continue
		}
		if start < end && end < offset && t.places[offset].line != t.places[end-1].line {
			line := t.Value[start:end]
			if strings.Contains(line, "//") || statementEnd.MatchString(line) && (unicode.IsLetter(char) || char == '_') {
				return t.PosAt(offset), true
			}
			start = offset
		}
		end = offset + utf8.RuneLen(char)
	}
	return diag.Pos{}, false
}

// locate finds a scalar's characters in the file. YAML's styles fold lines,
// strip indentation and add escapes, but all keep the visible characters in
// order, so one walk serves them all.
func (r *reader) locate(node *yaml.Node) Text {
	text := Text{Value: node.Value, start: r.pos(node), places: make([]place, len(node.Value))}
	line, col := node.Line-1, node.Column-1
	switch {
	case node.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0:
		line, col = line+1, 0
	case node.Anchor != "":
		col += len("&") + utf8.RuneCountInString(node.Anchor)
	}
	last := place{int32(node.Line), int32(node.Column)}
	for offset, char := range node.Value {
		if unicode.IsSpace(char) {
			last.col++
		} else if foundLine, foundCol, ok := r.find(char, line, col); ok {
			line, col = foundLine, foundCol+1
			last = place{int32(line + 1), int32(col)}
		}
		for i := range utf8.RuneLen(char) {
			text.places[min(offset+i, len(text.places)-1)] = last
		}
	}
	return text
}

// find looks for char from a place on. It gives up after a few visible
// characters, as char must then have been written as an escape.
func (r *reader) find(char rune, line, col int) (foundLine, foundCol int, ok bool) {
	patience := len(`\U0001F600"`)
	for ; line < len(r.lines); line, col = line+1, 0 {
		for ; col < len(r.lines[line]); col++ {
			switch found := r.lines[line][col]; {
			case found == char:
				return line, col, true
			case unicode.IsSpace(found):
			case patience == 0:
				return 0, 0, false
			default:
				patience--
			}
		}
	}
	return 0, 0, false
}

func splitLines(source string) [][]rune {
	var lines [][]rune
	for line := range strings.SplitSeq(source, "\n") {
		lines = append(lines, []rune(line))
	}
	return lines
}

// Uncommented returns the lines of some Go that hold code, less their comments.
func Uncommented(code string) (lines []string) {
	code = strings.ReplaceAll(code, "\r", " ") // the scanner drops these from a comment, which would then seem to end early
	var s scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(code))
	s.Init(file, []byte(code), nil, scanner.ScanComments)
	var kept strings.Builder
	next := 0
	for pos, tok, text := s.Scan(); tok != token.EOF; pos, tok, text = s.Scan() {
		if at := file.Offset(pos); tok == token.COMMENT {
			kept.WriteString(strings.TrimRight(code[next:at], " \t"))
			if next = at + len(text); strings.Contains(text, "\n") {
				kept.WriteString("\n")
			} else if rest := code[next:]; rest != "" && rest[0] > ' ' { // keep words apart
				kept.WriteString(" ")
			}
		}
	}
	for line := range strings.Lines(kept.String() + code[next:]) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}
