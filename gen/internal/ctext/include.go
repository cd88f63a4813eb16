package ctext

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// maxLines bounds what includes may expand to.
const maxLines = 1 << 20

// An Includer puts a file and its local includes together.
type Includer struct {
	Folders []string // searched after the including file's own
	// Read returns a file's lines, or reports why it cannot.
	Read func(path string, from diag.Pos) []Line
	Errs *diag.List

	lines  []Line
	active []string          // the files that are being included
	guards map[string]string // for files with #pragma once
	done   map[string]bool   // guarded files that were included under no condition
}

// Flatten returns a file with its local includes in place. Other includes stay.
func (in *Includer) Flatten(path string, from diag.Pos) []Line {
	in.lines, in.guards, in.done = nil, map[string]string{}, map[string]bool{}
	in.add(filepath.Clean(path), from, false)
	return in.lines
}

func (in *Includer) add(path string, from diag.Pos, conditional bool) {
	if len(in.lines) > maxLines {
		in.Errs.Addf(from, "the includes expand to more than %d lines", maxLines)
		return
	}
	u := Scan(in.Read(path, from))
	once := slices.IndexFunc(u.Directives, func(d Directive) bool { return d.Name == "pragma" && Join(d.Rest) == "once" })
	depth := 0
	if u.isGuarded() {
		depth = -1
	}
	in.done[path] = !conditional && (once >= 0 || depth < 0)
	in.active = append(in.active, path)
	defer func() { in.active = in.active[:len(in.active)-1] }()
	if once >= 0 {
		if in.guards[path] == "" {
			in.guards[path] = fmt.Sprint("KG_ONCE_", len(in.guards))
		}
		in.lines = append(in.lines, Line{Text: "#ifndef " + in.guards[path]}, Line{Text: "#define " + in.guards[path]})
		defer func() { in.lines = append(in.lines, Line{Text: "#endif"}) }()
	}
	next := 0
	for i, d := range u.Directives {
		switch d.Name {
		case "if", "ifdef", "ifndef":
			depth++
		case "endif":
			depth--
		}
		if i == once || d.Name == "include" {
			in.lines, next = append(in.lines, u.Lines[next:d.First]...), d.Last+1
		}
		if d.Name == "include" {
			in.include(path, u.Lines[d.First], d, conditional || depth > 0)
		}
	}
	in.lines = append(in.lines, u.Lines[next:]...)
}

// isGuarded reports whether the file starts with #ifndef X and #define X, and
// ends with their #endif.
func (u *Unit) isGuarded() bool {
	d := u.Directives
	if len(d) < 3 || d[0].Name != "ifndef" || d[1].Name != "define" || Join(d[0].Rest) != Join(d[1].Rest) {
		return false
	}
	depth := 0
	for _, inner := range d[:len(d)-1] {
		if strings.HasPrefix(inner.Name, "if") {
			depth++
		} else if inner.Name == "endif" {
			depth--
		}
		if depth == 0 || depth == 1 && strings.HasPrefix(inner.Name, "el") {
			return false
		}
	}
	return len(u.Tokens) == 0 || u.Tokens[0].Line > d[0].First && u.Tokens[len(u.Tokens)-1].Line < d[len(d)-1].First
}

// installed matches the headers that people put in quotes, though they are not their own.
var installed = regexp.MustCompile(`^(cuda|cub/|thrust/|curand|cuComplex|cooperative_groups|mma\.h|device_|vector_(types|functions)|sm_\d|` +
	`math_constants|(std\w+|math|float|limits|assert|string|time|inttypes)\.h$)`)

func (in *Includer) include(parent string, line Line, d Directive, conditional bool) {
	written := Join(d.Rest)
	name, quoted := strings.Trim(written, `"<>`), strings.HasPrefix(written, `"`)
	folders := in.Folders
	if quoted {
		folders = append([]string{filepath.Dir(parent)}, folders...)
	}
	problem := ""
	path := find(name, folders)
	switch {
	case name == written:
		problem = "an include that a macro names cannot be followed; name the file itself"
	case path != "":
		if !in.done[path] && !slices.Contains(in.active, path) {
			in.add(path, line.Pos(), conditional)
		}
		return
	case quoted && !installed.MatchString(name):
		problem = "cannot find " + name + "; list its folder under include"
	}
	line.Text = "#include <" + name + ">"
	if problem != "" && !conditional {
		in.Errs.Addf(line.Pos(), "%s", problem)
	} else if problem != "" { // only the compiler knows whether it matters
		line.Text = "#error " + problem
	}
	in.lines = append(in.lines, line)
}

func find(name string, folders []string) string {
	for _, folder := range folders {
		path := Resolve(folder, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}
