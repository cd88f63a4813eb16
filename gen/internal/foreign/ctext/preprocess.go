package ctext

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing/fstest"

	"modernc.org/cc/v4"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// predefined is what a compiler for each language would define.
var predefined = map[string][]string{
	"cuda": strings.Fields("__CUDACC__ __CUDACC_RTC__ __cplusplus=201703L __CUDA_ARCH__=900 __CUDACC_VER_MAJOR__=13 __CUDACC_VER_MINOR__=0 " +
		"CUDA_VERSION=13000 CUDART_VERSION=13000 __VA_OPT__(...)= kg_has_include(...)=0"),
	"opencl": strings.Fields("__OPENCL_VERSION__=120 __OPENCL_C_VERSION__=120 CL_VERSION_1_0=100 CL_VERSION_1_1=110 CL_VERSION_1_2=120 cl_khr_fp64 kg_has_include(...)=0"),
}

// These bound the library's work and its recursion.
const (
	leastExpansion   = 1 << 20
	expansionByToken = 32
	maxTestTokens    = 4096
)

var (
	lineMark   = regexp.MustCompile(`kg_line_(\d+) ?`)
	errorPlace = regexp.MustCompile(`^source:(\d+):\d+: (.*?)(?: \(\S+\.go:.*|\(Config.*)?$`)
)

// Preprocess expands macros, and leaves out the branches that a compiler for "cuda" or "opencl" would. It returns nil after an error.
func (u *Unit) Preprocess(language string, defines []string, errs *diag.List) *Unit {
	if !slices.ContainsFunc(u.Lines, func(l Line) bool { return l.File != "" }) {
		return u
	}
	var head, output strings.Builder
	for _, define := range slices.Concat(predefined[language], defines) {
		name, value, given := strings.Cut(define, "=")
		fmt.Fprintln(&head, "#define", name, map[bool]string{true: value, false: "1"}[given])
	}
	input := asC(u, errs)
	if input == nil {
		return nil
	}
	config := &cc.Config{FS: fstest.MapFS{}, FSOnly: true, ExpansionLimit: leastExpansion + expansionByToken*len(u.Tokens)}
	if err := cc.Preprocess(config, []cc.Source{{Name: "-D", Value: head.String()}, {Name: "source", Value: strings.Join(input, "\n") + "\n"}}, &output); err != nil {
		message, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), "-: "), "\n")
		line := 0
		if parts := errorPlace.FindStringSubmatch(message); parts != nil {
			line, _ = strconv.Atoi(parts[1])
			message = strings.TrimSpace(parts[2])
		}
		errs.Addf(placeNear(u, line-1), "%s", message)
		return nil
	}
	var lines []Line
	var origins []int
	text := strings.ReplaceAll(output.String(), "\n", " ")
	marks := lineMark.FindAllStringSubmatchIndex(text, -1)
	for i, at := range marks {
		end := len(text)
		if i+1 < len(marks) {
			end = marks[i+1][0]
		}
		if index, err := strconv.Atoi(text[at[2]:at[3]]); err == nil && index < len(u.Lines) {
			lines = append(lines, Line{Text: text[at[1]:end], File: u.Lines[index].File, Number: u.Lines[index].Number})
			origins = append(origins, index)
		}
	}
	expanded := Scan(lines)
	expanded.origins = origins
	return expanded
}

// placeNear passes over the generator's own lines.
func placeNear(u *Unit, line int) diag.Pos {
	lines := slices.Concat(u.Lines[min(max(line, 0), len(u.Lines)):], u.Lines)
	return lines[slices.IndexFunc(lines, func(l Line) bool { return l.File != "" })].Pos()
}

// asC respells each line for a preprocessor that knows no C++. Marks tell where the output comes from, as that has no places.
func asC(u *Unit, errs *diag.List) []string {
	lines, depth := make([]string, len(u.Lines)+1), 0
	for _, d := range u.Directives {
		switch d.Name {
		case "if", "ifdef", "ifndef":
			depth++
		case "endif":
			depth--
		case "elif", "else", "define", "undef":
		default:
			continue
		}
		isTest := d.Name == "if" || d.Name == "elif"
		if depth > maxNesting || isTest && len(d.Rest) > maxTestTokens {
			errs.Addf(placeNear(u, d.First), "conditions may lie %d deep, and have %d words and signs each", maxNesting, maxTestTokens)
			return nil
		}
		lines[d.First] = "#" + d.Name + " " + spellAsC(d.Rest, isTest)
	}
	for rest, before := u.Tokens, ";"; len(rest) > 0; {
		line, n := rest[0].Line, 1
		for n < len(rest) && rest[n].Line == line {
			n++
		}
		// A mark must not part a macro from its arguments, nor be pasted to one.
		if before != "(" && before != "," && !HasAt(rest, 0, "(", ",", ")") {
			lines[line] = fmt.Sprint("kg_line_", line, " ")
		}
		lines[line] += spellAsC(rest[:n], false)
		rest, before = rest[n:], rest[n-1].Text
	}
	return lines
}

var (
	inTests        = map[string]string{"true": "1", "false": "0", "and": "&&", "or": "||", "not": "!", "not_eq": "!="}
	plainCharacter = regexp.MustCompile(`^'\w'$`)
)

func spellAsC(tokens []Token, isTest bool) string {
	var spelt strings.Builder
	for i, t := range tokens {
		if i > 0 && !tokens[i-1].touches(t) {
			spelt.WriteByte(' ')
		}
		switch first := t.Text[0]; {
		case isTest && inTests[t.Text] != "":
			spelt.WriteString(inTests[t.Text])
		case t.Text == hasInclude: // the library's own would look for files
			spelt.WriteString("kg_has_include")
		case t.Text == `"C"` || plainCharacter.MatchString(t.Text):
			spelt.WriteString(t.Text)
		case first == '\'':
			spelt.WriteString(" 0")
		case strings.Contains(t.Text, `"`):
			spelt.WriteString(` ""`)
		case first >= 0x7f || first < ' ' || strings.ContainsRune("@$`\\", rune(first)):
			spelt.WriteByte('_')
		default:
			spelt.WriteString(strings.ReplaceAll(t.Text, "'", ""))
		}
	}
	return spelt.String()
}
