package spec

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/internal/textfile"
)

// A Formatter returns the new text of a body or of funcs, with no blanks around it.
type Formatter func(code Text, isBody bool, errs *diag.List) string

// A rewriter edits the text of a file, since printing its YAML afresh would lose the author's layout.
type rewriter struct {
	*reader
	source  string
	cursor  cursor
	isBody  map[diag.Pos]bool // has an entry for each piece of code
	format  Formatter
	edits   []textfile.Edit
	newCode map[*yaml.Node]string
}

// Rewrite returns a spec with its bodies and funcs formatted, and every other byte as it was.
func Rewrite(path string, data []byte, format Formatter) ([]byte, diag.List) {
	w := &rewriter{
		reader: &reader{path: path}, source: textfile.Decode(data), cursor: cursor{line: 1, col: 1},
		format: format, newCode: map[*yaml.Node]string{},
	}
	root := w.parse(data)
	file := w.file(root)
	if len(w.errs) > 0 {
		return nil, w.errs
	}
	w.isBody = map[diag.Pos]bool{file.Funcs.start: false}
	for _, k := range file.Kernels {
		w.isBody[k.Body.start] = true
	}
	if w.walk(root, 0, false); len(w.errs) > 0 || len(w.edits) == 0 {
		return data, w.errs
	}
	rewritten := textfile.Splice(data, w.edits)
	if node := w.misread(root, (&reader{path: path}).parse(rewritten)); node != nil {
		w.errs.Addf(w.pos(node), "YAML would misread this once it is formatted; write the code on the lines below a |")
	}
	return rewritten, w.errs
}

// walk visits the nodes in the file's order. A block that replaces one needs more than indent spaces.
func (w *rewriter) walk(node *yaml.Node, indent int, inFlow bool) {
	if isBody, isCode := w.isBody[w.pos(node)]; isCode && node.Kind == yaml.ScalarNode {
		text := w.locate(node)
		code := w.format(text, isBody, &w.errs)
		// There are no blocks inside { }, so lines stay joined there.
		if code != strings.TrimSpace(node.Value) && (!inFlow || !strings.Contains(code, "\n")) {
			w.newCode[node] = code
			w.replace(node, text, indent)
		}
	}
	for i, child := range node.Content {
		if indent = node.Column - 1; node.Kind == yaml.MappingNode {
			indent = node.Content[i&^1].Column - 1
		}
		w.walk(child, indent, inFlow || node.Style&yaml.FlowStyle != 0)
	}
}

var (
	anchorOrTag = regexp.MustCompile(`^(?:[&!]\S*\s+)*`)
	quoted      = regexp.MustCompile(`^(?:"(?s:[^"\\]|\\.)*"|'(?:[^']|'')*')`)
	needsQuotes = regexp.MustCompile(`: |:$| #`)
	blockHeader = regexp.MustCompile(`^[|>][-+]?([1-9]?).*\n(?:[ \t]*\n)*( *)`)
	lineStart   = regexp.MustCompile(`(?m)^(.)`)
)

// replace keeps the scalar's style if that can hold the new code.
func (w *rewriter) replace(node *yaml.Node, text Text, indent int) {
	code := w.newCode[node]
	from := w.cursor.seek(w.source, text.start)
	from += len(anchorOrTag.FindString(w.source[from:]))
	to := from + len(quoted.FindString(w.source[from:]))
	if to == from {
		_, width := utf8.DecodeLastRuneInString(strings.TrimSpace(text.Value))
		to = w.cursor.seek(w.source, text.PosAt(len(strings.TrimRightFunc(text.Value, unicode.IsSpace))-1)) + width
	}
	to = min(max(to, from), len(w.source)) // YAML counts rare line ends that places do not; misread then refuses
	restOfLine, _, _ := strings.Cut(w.source[to:], "\n")
	block := func(header string, spaces int) string {
		return header + "\n" + lineStart.ReplaceAllString(code, strings.Repeat(" ", spaces)+"$1")
	}
	switch header := blockHeader.FindStringSubmatch(w.source[from:to]); {
	case header != nil:
		spaces := len(header[2])
		if stated, err := strconv.Atoi(header[1]); err == nil {
			spaces = indent + stated
		}
		line, _, _ := strings.Cut(header[0], "\n")
		code, to = block("|"+line[1:], spaces), to+len(restOfLine)
	case strings.Contains(code, "\n"):
		code, to = block("|"+restOfLine, indent+2), to+len(restOfLine)
	case node.Style&yaml.SingleQuotedStyle != 0:
		code = "'" + strings.ReplaceAll(code, "'", "''") + "'"
	case node.Style&yaml.DoubleQuotedStyle != 0 || needsQuotes.MatchString(code):
		code = strconv.Quote(code)
	}
	w.edits = append(w.edits, textfile.Edit{From: from, To: to, Text: code})
}

// misread finds the first node that does not come back from the rewritten file as it should.
func (w *rewriter) misread(old, fresh *yaml.Node) *yaml.Node {
	if fresh == nil || old.Kind != fresh.Kind || len(old.Content) != len(fresh.Content) {
		return old
	}
	if code, replaced := w.newCode[old]; replaced && code != strings.TrimSpace(fresh.Value) || !replaced && old.Value != fresh.Value {
		return old
	}
	for i, child := range old.Content {
		if node := w.misread(child, fresh.Content[i]); node != nil {
			return node
		}
	}
	return nil
}

// A cursor turns places into offsets. It only moves forward, so that a file takes one pass.
type cursor struct{ offset, line, col int }

func (c *cursor) seek(source string, to diag.Pos) int {
	for c.offset < len(source) && (c.line < to.Line || c.line == to.Line && c.col < to.Col) {
		char, width := utf8.DecodeRuneInString(source[c.offset:])
		if c.offset, c.col = c.offset+width, c.col+1; char == '\n' {
			c.line, c.col = c.line+1, 1
		}
	}
	return c.offset
}
