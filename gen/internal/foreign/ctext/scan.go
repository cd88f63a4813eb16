// Package ctext reads CUDA and OpenCL source as far as that can be done without
// a compiler: its lines, tokens, directives and top-level declarations.
package ctext

import (
	"strings"
	"sync"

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
	span      int // of an opening bracket: how far on in its list the closing one is
}

// IsName reports whether the token is an identifier or a keyword.
func (t Token) IsName() bool {
	return t.Text != "" && isLetter(t.Text[0]) && !strings.Contains(t.Text, `"`)
}

// A Directive is a preprocessor line. First and Last are indexes of lines.
type Directive struct {
	Name        string
	Rest        []Token
	First, Last int
	branch      int // numbers the branch of an #if that follows it; 0 is none
}

func (d Directive) opens() bool      { return strings.HasPrefix(d.Name, "if") }
func (d Directive) alternates() bool { return strings.HasPrefix(d.Name, "el") }
func (d Directive) tests() bool      { return d.opens() || d.alternates() }

// A Unit is scanned source. It is safe for concurrent use, and neither it nor what it returns may be changed.
type Unit struct {
	Lines      []Line
	Tokens     []Token // outside comments and directives
	Directives []Directive
	// Joined marks the lines that continue a comment, a string or the line before.
	Joined  []bool
	origins []int // after Preprocess, the index of the line that each comes from

	// These are worked out once, since each of a file's kernels asks for them.
	Macros      func() *Macros
	Decls       func() []Decl
	Definitions func() []Definition // every #define, under whatever condition
	Kernels     func() []Decl       // their definitions
	namespaces  func() []namespace
	live        func() []Token
	index       func() *index
	outline     func() *outline
	withoutHost func() *Unit
	hostUse     func() *hostUse
	made        func() *made
}

func newUnit(lines []Line) *Unit {
	u := &Unit{Lines: lines, Joined: make([]bool, len(lines)+1)}
	declared := sync.OnceValues(u.readDecls)
	u.Decls = func() []Decl { decls, _ := declared(); return decls }
	u.namespaces = func() []namespace { _, namespaces := declared(); return namespaces }
	u.Macros, u.Definitions = sync.OnceValue(u.readMacros), sync.OnceValue(u.readDefinitions)
	u.Kernels, u.live, u.index = sync.OnceValue(u.readKernels), sync.OnceValue(u.readLive), sync.OnceValue(u.readIndex)
	u.outline, u.made = sync.OnceValue(u.readOutline), sync.OnceValue(u.readMade)
	u.withoutHost = sync.OnceValue(func() *Unit { return u.blankHostCode("") })
	u.hostUse = sync.OnceValue(func() *hostUse { return u.readHostUse("") })
	return u
}

// Scan finds the tokens and directives of some lines.
func Scan(lines []Line) *Unit {
	var joined strings.Builder
	for _, line := range lines {
		joined.WriteString(line.Text + "\n")
	}
	u := newUnit(lines)
	text, line, col := joined.String(), 0, 0
	var pending []Token // of the current logical line
	for text != "" {
		word := text[:wordLength(text)]
		text = text[len(word):]
		switch {
		case word == "\n":
			u.endLine(pending, line)
			pending = nil
		case strings.TrimSpace(word) != "" && word != "\\\n" && !strings.HasPrefix(word, "//") && !strings.HasPrefix(word, "/*"):
			pending = append(pending, Token{Text: word, Line: line, Col: col})
		}
		col += len(word)
		for range strings.Count(word, "\n") {
			line++
			u.Joined[line], col = word != "\n", len(word)-1-strings.LastIndexByte(word, '\n')
		}
	}
	u.endLine(pending, line-1) // if the text ends in a backslash
	pair(u.Tokens)
	u.numberBranches()
	return u
}

func (u *Unit) endLine(tokens []Token, last int) {
	if len(tokens) == 0 || tokens[0].Text != "#" {
		u.Tokens = append(u.Tokens, tokens...)
	} else if len(tokens) > 1 {
		u.Directives = append(u.Directives, Directive{Name: tokens[1].Text, Rest: pair(tokens[2:]), First: tokens[0].Line, Last: last})
	}
}
