package safetytest

import (
	"fmt"
	"go/scanner"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var awkward = []string{
	"a */ b /* c", "a\nfunc B() {}\n#define y", "a\rb", "a ` b", `a " b`, `a\`, "a\\\nb", "a\\ ", "a??/", "{{.Name}} {{", "%s%!", "a\u2028b", "a\ufeffb", "a\x00b",
	"a\n//go:embed secret", "a\ngo:build ignore", "a\n+build ignore", "a\nline x.go:1", "../../up", "/top", `..\up`, "größe 名",
}

var cComment = regexp.MustCompile(`(?s)//(?:\\[ \t]*\n|\?\?/\n|[^\r\n])*|/\*.*?\*/`)

// code is what a compiler sees of each generated file, in a fixed order.
func code(t *testing.T, generated files) (all []string) {
	for name, text := range generated {
		switch filepath.Ext(name) {
		case ".go":
			all = append(all, goTokens(t, text))
		case ".cu", ".cl":
			all = append(all, strings.Join(strings.Fields(cComment.ReplaceAllString(text, " ")), " "))
		}
	}
	slices.Sort(all)
	return all
}

var (
	directive = regexp.MustCompile(`^//(go:|line | ?\+build)`)
	specName  = regexp.MustCompile(`^".*\.yaml"$`)
)

func goTokens(t *testing.T, text string) (tokens string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(text)), []byte(text), func(at token.Position, problem string) { t.Error(at, problem) }, scanner.ScanComments)
	for _, kind, word := s.Scan(); kind != token.EOF; _, kind, word = s.Scan() {
		if kind != token.COMMENT || directive.MatchString(word) {
			tokens += fmt.Sprintln(kind, specName.ReplaceAllString(word, ""))
		}
	}
	return tokens
}

// generatedFrom puts the spec three folders down, and fails if anything appears outside that folder.
func generatedFrom(t *testing.T, file, name, doc, comment string) (files, error) {
	top := t.TempDir()
	dir := filepath.Join(top, "a", "b", "c")
	must(t, os.MkdirAll(dir, 0o700))
	spec := fmt.Sprintf("kernels:\n- {name: %+q, doc: %+q, op: map, args: {y: 'out []int32'}, body: %+q}\n", name, doc, "y = 1 // "+comment)
	must(t, os.WriteFile(filepath.Join(dir, file), []byte(spec), 0o600))
	err := generate(dir)
	if inside, all := contentsOf(t, dir), contentsOf(t, top); len(inside) != len(all) {
		t.Errorf("%d files are outside the folder", len(all)-len(inside))
	}
	return contentsOf(t, dir), err
}

func TestTextStaysText(t *testing.T) {
	plain, err := generatedFrom(t, "k.yaml", "k", "does.", "")
	must(t, err)
	for _, text := range awkward {
		same := func(place string, got files, err error) {
			if err != nil && strings.ContainsAny(text, "\x00\ufeff") && strings.Contains(err.Error(), "k.yaml:2:") {
				return
			}
			if diff := cmp.Diff(code(t, plain), code(t, got)); err != nil || diff != "" {
				t.Errorf("%q in the %s: %v\n%.600s", text, place, err, diff)
			}
		}
		got, err := generatedFrom(t, "k.yaml", "k", text, "")
		same("doc", got, err)
		if !strings.Contains(text, "\n") {
			got, err = generatedFrom(t, "k.yaml", "k", "does.", text)
			same("body's comment", got, err)
		}
		if !strings.ContainsAny(text, "/\x00") && text[0] != '.' && runtime.GOOS != "windows" {
			got, err = generatedFrom(t, text+".yaml", "k", "does.", "")
			same("file's name", got, err)
		}
		if got, err = generatedFrom(t, "k.yaml", text, "does.", ""); err == nil || len(got) != 1 {
			t.Errorf("the name %q gave %d files and %v", text, len(got)-1, err)
		}
	}
}
