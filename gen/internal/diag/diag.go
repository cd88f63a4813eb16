// Package diag collects errors that have a place in a spec.
package diag

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// A Pos is a place in a file. Lines and columns count from 1.
type Pos struct {
	File      string
	Line, Col int
}

// Start is the place for a mistake that belongs to a file as a whole.
func Start(file string) Pos { return Pos{File: file, Line: 1, Col: 1} }

func (p Pos) String() string { return fmt.Sprintf("%s:%d:%d", p.File, p.Line, p.Col) }

// Compare orders places as files have them.
func (p Pos) Compare(other Pos) int {
	return cmp.Or(cmp.Compare(p.File, other.File), cmp.Compare(p.Line, other.Line), cmp.Compare(p.Col, other.Col))
}

// An Error is one mistake.
type Error struct {
	Pos     Pos
	Message string
	// Variant names the type and sizes that brought the mistake out, if the
	// kernel has others.
	Variant string
}

func (e Error) Error() string {
	if e.Variant != "" {
		return fmt.Sprintf("%s: %s (with %s)", e.Pos, e.Message, e.Variant)
	}
	return fmt.Sprintf("%s: %s", e.Pos, e.Message)
}

// A List is the mistakes found so far.
type List []Error

var lineBreak = regexp.MustCompile(`\s*\n\s*`)

// maxErrors is as many as anyone reads.
const maxErrors = 200

// IsFull reports whether more mistakes would go unshown.
func (l List) IsFull() bool { return len(l) > maxErrors }

// Addf records a mistake on one line, unless it is there already.
func (l *List) Addf(pos Pos, format string, args ...any) {
	if l.IsFull() {
		return
	}
	message := lineBreak.ReplaceAllString(fmt.Sprintf(format, args...), " ")
	if e := (Error{Pos: pos, Message: message}); !slices.Contains(*l, e) {
		*l = append(*l, e)
	}
}

// Err returns the list in the order of the files, or nil if it is empty.
func (l List) Err() error {
	if len(l) == 0 {
		return nil
	}
	slices.SortStableFunc(l, func(a, b Error) int { return a.Pos.Compare(b.Pos) })
	if l = slices.Compact(l); l.IsFull() {
		return append(l[:maxErrors:maxErrors], Error{Pos: l[maxErrors].Pos, Message: "too many mistakes; the rest are not shown"})
	}
	return l
}

func (l List) Error() string {
	lines := make([]string, len(l))
	for i, e := range l {
		lines[i] = e.Error()
	}
	return strings.Join(lines, "\n")
}

// AtPath words a file system's error as "path: cause", without the system call.
func AtPath(path string, err error) error {
	var failed *fs.PathError
	if errors.As(err, &failed) {
		err = failed.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}
