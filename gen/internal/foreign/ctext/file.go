package ctext

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/internal/textfile"
)

const maxFileBytes = 16 << 20

// ReadFile reads a source, with plain line ends.
func ReadFile(path string) (string, error) {
	data, err := textfile.ReadAtMost(path, maxFileBytes+1)
	switch {
	case err != nil:
		return "", diag.AtPath(path, err)
	case len(data) > maxFileBytes:
		return "", fmt.Errorf("%s is larger than %d MiB", path, maxFileBytes>>20)
	}
	text := textfile.Decode(data)
	if strings.Contains(text, "\x00") {
		return "", fmt.Errorf("%s is not text; save it as UTF-8", path)
	}
	return text, nil
}

// Resolve returns the path that a name stands for in a folder.
func Resolve(folder, name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(folder, filepath.FromSlash(name))
}

// Relative is the way from a folder to a path, with slashes.
func Relative(folder, path string) string {
	from, fromErr := filepath.Abs(folder)
	to, toErr := filepath.Abs(path)
	if way, err := filepath.Rel(from, to); errors.Join(fromErr, toErr, err) == nil {
		path = way
	}
	return filepath.ToSlash(path)
}
