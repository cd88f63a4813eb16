package spec

import (
	"errors"
	"io"
	"regexp"
	"sort"
	"strconv"
	"strings"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// The parser refuses this directive. Specs mean the same in both versions, as their scalars are read as typed.
var version12 = regexp.MustCompile(`^((?:[ \t]*(?:#.*)?\n|%.*\n)*%YAML[ \t]+1\.)2\b`)

// document parses the file's one YAML document. It is nil after an error.
func (r *reader) document(source string) *yaml.Node {
	if !r.isText(source) {
		return nil
	}
	source = version12.ReplaceAllString(source, "${1}1")
	var found *yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(source)); ; {
		var doc yaml.Node
		switch err := decoder.Decode(&doc); {
		case errors.Is(err, io.EOF):
			if found == nil {
				r.errs.Addf(diag.Start(r.path), "the spec is empty; it needs a list under kernels")
			}
			return found
		case err != nil:
			r.explain(source, err)
			return nil
		case len(doc.Content) == 0 || isNull(doc.Content[0]):
		case found != nil:
			r.errs.Addf(r.pos(doc.Content[0]), "a spec is one YAML document; move these kernels into the first, or into a file of their own")
			return nil
		default:
			found = doc.Content[0]
		}
	}
}

// isText reports the first byte that YAML would refuse without saying where.
func (r *reader) isText(source string) bool {
	for offset, char := range source {
		switch {
		case char == utf8.RuneError && !strings.HasPrefix(source[offset:], string(utf8.RuneError)):
			r.errs.Addf(r.posAfter(source[:offset]), "byte %#x is not UTF-8; save the file as UTF-8", source[offset])
			return false
		case char < ' ' && char != '\t' && char != '\n':
			r.errs.Addf(r.posAfter(source[:offset]), "control character %#x; save the file as UTF-8 text", char)
			return false
		}
	}
	return true
}

// posAfter is the place that follows the start of the file.
func (r *reader) posAfter(start string) diag.Pos {
	lastLine := start[strings.LastIndexByte(start, '\n')+1:]
	return diag.Pos{File: r.path, Line: strings.Count(start, "\n") + 1, Col: utf8.RuneCountInString(lastLine) + 1}
}

var yamlMessage = regexp.MustCompile(`^(?:yaml: )?(?:line (\d+): )?`)

// traps are the ways in which a sensible spec is bad YAML. Each pattern's group
// is the place to point at.
var traps = []struct {
	symptom string
	line    *regexp.Regexp
	advice  string
}{
	{"", regexp.MustCompile(`^ *(\t)`), "YAML does not allow a tab in indentation; use spaces"},
	{"", regexp.MustCompile(`^[ -]*(?:\w+:)?(\x{A0})`), "this is a no-break space; use a plain one"},
	{"cannot start any token", regexp.MustCompile("^ *(```)"), "this is a Markdown fence, not YAML; remove the line"},
	{"expected ',' or '}'", regexp.MustCompile(`(?:^|[{,]) *\w+: *(?:[a-z]+ +)+(\[)`),
		`inside { }, YAML reads [ as the start of a list; quote the form, as in {x: "in []T"}, or put each argument on a line of its own`},
	{"did not find expected", regexp.MustCompile(`\w: +(\[)[^\]]*\][\w\[]`),
		"YAML reads [ as the start of a list; start a buffer's form with its mode, as in: in []T, and quote other text"},
	{"mapping values are not allowed", regexp.MustCompile(`^[ -]*body: [^?]*(\?).*:( |$)`),
		`Go has no ?: operator, and YAML reads ": " as the start of a mapping; write where(c, a, b)`},
	{"mapping values are not allowed", regexp.MustCompile(`^[ -]*(?:\w+: .*?|case .*?)(:)( |$)`),
		`YAML reads ": " as the start of a mapping; quote the text, or write it on the lines below a |`},
	{"", regexp.MustCompile(`^[ -]*\w+(:)[^\s=]`), "YAML needs a space after the colon"},
	{"incompatible YAML", regexp.MustCompile(`^(%)YAML`), "a spec is YAML 1.1 or 1.2; name one of those, or remove the line"},
	{"", regexp.MustCompile(`^(%)YAML[ \t]+1\.[12]\b`), "YAML needs a line of --- after this directive"},
	{"unknown anchor", regexp.MustCompile(`(\*)[\w-]`), "YAML reads * as an alias, and no anchor above has this name"},
	{"unexpected end of stream", regexp.MustCompile(`(?:^|[:,\[{-]) *(["'])`), "this quote is never closed"},
}

// explain reports a YAML syntax error, with the fix where the cause is known.
func (r *reader) explain(source string, err error) {
	match := yamlMessage.FindStringSubmatch(err.Error())
	message := err.Error()[len(match[0]):]
	named, _ := strconv.Atoi(match[1]) // 0 if it names no line
	line := failingLine(source, min(max(named, 1), len(r.lines)), err)
	at := func(line, offset int) diag.Pos {
		return diag.Pos{File: r.path, Line: line, Col: utf8.RuneCountInString(string(r.lines[line-1])[:offset]) + 1}
	}
	// A plain value runs on, so the parser may stumble only on the line after the mistake.
	for _, suspect := range []int{line, max(line-1, 1)} {
		for _, trap := range traps {
			match := trap.line.FindStringSubmatchIndex(string(r.lines[suspect-1]))
			if match != nil && strings.Contains(message, trap.symptom) {
				r.errs.Addf(at(suspect, match[2]), "%s", trap.advice)
				return
			}
		}
	}
	if misaligned.MatchString(message) {
		message += "; check that this line is indented like its neighbours"
	}
	text := string(r.lines[line-1])
	r.errs.Addf(at(line, len(text)-len(strings.TrimLeft(text, " "))), "bad YAML: %s", message)
}

var misaligned = regexp.MustCompile(`expected key|expected '-'|mapping values are not allowed`)

// failingLine finds the shortest run of lines that fails as the whole file does.
// The parser itself names the line where the enclosing construct began, or none.
func failingLine(source string, from int, failure error) int {
	lines := strings.SplitAfter(source, "\n")
	return from + sort.Search(len(lines)-from, func(i int) bool {
		decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines[:from+i], "")))
		for {
			if err := decoder.Decode(new(yaml.Node)); err != nil {
				return err.Error() == failure.Error()
			}
		}
	})
}
