// Package ctext reads CUDA and OpenCL source as far as that can be done without
// a compiler: its lines, tokens, directives and top-level declarations.
package ctext

import (
	"regexp"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/internal/textfile"
)

// A Line is a line of source, and where it was written. The generator's own have no File.
type Line struct {
	Text   string
	File   string
	Number int
}

// Split cuts a file into lines.
func Split(file, text string) []Line {
	var lines []Line
	for line := range strings.Lines(textfile.Decode([]byte(text))) {
		lines = append(lines, Line{strings.TrimSuffix(line, "\n"), file, len(lines) + 1})
	}
	return lines
}

// Pos is the start of the line.
func (l Line) Pos() diag.Pos { return diag.Pos{File: l.File, Line: l.Number, Col: 1} }

// A Token is a word, literal or sign. Its Line is an index, and its Col counts bytes from 0.
type Token struct {
	Text      string
	Line, Col int
}

// IsName reports whether the token is an identifier or a keyword.
func (t Token) IsName() bool {
	return t.Text != "" && (t.Text[0] == '_' || t.Text[0]|0x20 >= 'a' && t.Text[0]|0x20 <= 'z') && !strings.Contains(t.Text, `"`)
}

// A Directive is a preprocessor line. First and Last are indexes of lines.
type Directive struct {
	Name        string
	Rest        []Token
	First, Last int
}

// A Unit is scanned source.
type Unit struct {
	Lines      []Line
	Tokens     []Token // outside comments and directives
	Directives []Directive
	// Joined marks the lines that continue a comment, a string or the line before.
	Joined []bool
}

var tokenPattern = regexp.MustCompile(`^(?://(?:\\\n|[^\n])*|/\*(?s:.*?)\*/|R"\((?s:.*?)\)"|"(?:\\(?s:.)|[^"\\\n])*"|'(?:\\.|[^'\\\n])+'|` +
	`[A-Za-z_]\w*|\.?\d(?:[\w.]|'\w)*|\\\n|<<<|::|->|(?s:.))`)

// Scan finds the tokens and directives of some lines.
func Scan(lines []Line) *Unit {
	var joined strings.Builder
	for _, line := range lines {
		joined.WriteString(line.Text + "\n")
	}
	u := &Unit{Lines: lines, Joined: make([]bool, len(lines)+1)}
	text, line, col := joined.String(), 0, 0
	var pending []Token // of the current logical line
	for text != "" {
		word := text[:1]
		if strings.IndexByte(" \t\n(){}[];,=+*", word[0]) < 0 {
			word = tokenPattern.FindString(text)
		}
		text = text[len(word):]
		switch {
		case word == "\n":
			u.endLine(pending, line)
			pending = nil
		case strings.TrimSpace(word) != "" && word != "\\\n" && !strings.HasPrefix(word, "//") && !strings.HasPrefix(word, "/*"):
			pending = append(pending, Token{word, line, col})
		}
		col += len(word)
		for range strings.Count(word, "\n") {
			line++
			u.Joined[line], col = word != "\n", len(word)-1-strings.LastIndexByte(word, '\n')
		}
	}
	return u
}

func (u *Unit) endLine(tokens []Token, last int) {
	if len(tokens) == 0 || tokens[0].Text != "#" {
		u.Tokens = append(u.Tokens, tokens...)
	} else if len(tokens) > 1 {
		u.Directives = append(u.Directives, Directive{tokens[1].Text, tokens[2:], tokens[0].Line, last})
	}
}

// Macros gives the tokens that follow each macro's name, in all of its definitions.
func (u *Unit) Macros() map[string][]Token {
	macros := map[string][]Token{}
	for _, d := range u.Directives {
		if d.Name == "define" && len(d.Rest) > 0 {
			macros[d.Rest[0].Text] = append(macros[d.Rest[0].Text], d.Rest[1:]...)
		}
	}
	return macros
}
