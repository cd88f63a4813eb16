package ctext

import (
	"errors"
	"path/filepath"
)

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
