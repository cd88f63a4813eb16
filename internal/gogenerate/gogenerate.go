// Package gogenerate finds go:generate lines and splits them as the go command does, with no Go toolchain.
package gogenerate

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/internal/textfile"
)

// A Line is a command that go generate would run.
type Line struct {
	Place string // file:line:col
	Words []string
}

// Folders lists a folder and those below it that the go command would match with /..., in nested modules too.
func Folders(root string) (folders []string, err error) {
	// The separator has a root that is a link followed.
	start := filepath.Clean(root) + string(filepath.Separator)
	err = filepath.WalkDir(start, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if name := entry.Name(); path != start && (isHidden(name) || name == "testdata" || name == "vendor") {
			return filepath.SkipDir
		}
		folders = append(folders, filepath.Clean(path))
		return nil
	})
	return folders, err
}

func isHidden(name string) bool { return name[0] == '.' || name[0] == '_' }

// Lines lists a folder's lines in the order in which they would run. Files for tests
// and other systems count, so that every machine finds the same.
func Lines(dir string) (lines []Line, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && strings.HasSuffix(name, ".go") && !isHidden(name) {
			found, err := linesOf(filepath.Join(dir, name))
			if err != nil {
				return nil, err
			}
			lines = append(lines, found...)
		}
	}
	return lines, nil
}

const prefix = "//go:generate"

func linesOf(path string) (lines []Line, err error) {
	data, err := os.ReadFile(path)
	text := textfile.Decode(data)
	if err != nil || !strings.Contains(text, prefix) {
		return nil, err
	}
	file, err := parser.ParseFile(token.NewFileSet(), path, text, parser.PackageClauseOnly|parser.ParseComments)
	if err != nil || IsIgnored(file) {
		return nil, err
	}
	folder, err := filepath.Abs(filepath.Dir(path))
	if err != nil {
		return nil, err
	}
	variables := map[string]string{
		"GOFILE": filepath.Base(path), "GOPACKAGE": file.Name.Name, "PWD": folder, "DOLLAR": "$",
		"GOOS": runtime.GOOS, "GOARCH": runtime.GOARCH,
	}
	aliases := map[string][]string{}
	for i, line := range strings.Split(text, "\n") {
		if !strings.HasPrefix(line, prefix+" ") && !strings.HasPrefix(line, prefix+"\t") {
			continue
		}
		place := fmt.Sprintf("%s:%d:1", path, i+1)
		variables["GOLINE"] = strconv.Itoa(i + 1)
		words, err := split(line[len(prefix):], variables)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s: %w", place, err)
		case len(words) > 2 && words[0] == "-command":
			aliases[words[1]] = words[2:]
		case len(words) > 0 && aliases[words[0]] != nil:
			lines = append(lines, Line{place, slices.Concat(aliases[words[0]], words[1:])})
		case len(words) > 0:
			lines = append(lines, Line{place, words})
		}
	}
	return lines, nil
}

var word = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|[^ \t]+`)

func split(command string, variables map[string]string) (words []string, err error) {
	for _, typed := range word.FindAllString(command, -1) {
		text := typed
		if typed[0] == '"' {
			if text, err = strconv.Unquote(typed); err != nil {
				return nil, fmt.Errorf("%s is not a quoted string of Go", typed)
			}
		}
		words = append(words, os.Expand(text, func(name string) string {
			if value, ok := variables[name]; ok {
				return value
			}
			return os.Getenv(name)
		}))
	}
	return words, nil
}

var ignoreLine = regexp.MustCompile(`^//go:build\s+ignore\s*(&&|$)`)

// IsIgnored reports whether a file, parsed with its comments, is in no build.
func IsIgnored(file *ast.File) bool {
	for _, group := range file.Comments {
		for _, comment := range group.List {
			if comment.Pos() < file.Package && ignoreLine.MatchString(comment.Text) {
				return true
			}
		}
	}
	return false
}
