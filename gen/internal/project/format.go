package project

import (
	"bytes"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/internal/atomicfile"
	"github.com/kerngen/kerngen/internal/textfile"
)

// Format returns those of the specs at some paths that formatting changes, with their new contents.
func Format(patterns []string) (changed []atomicfile.File, err error) {
	paths, err := findSpecs(patterns, ".")
	if err != nil {
		return nil, err
	}
	var errs diag.List
	for _, path := range paths {
		data, err := textfile.ReadAtMost(path, spec.MaxFileBytes+1)
		if err != nil {
			return nil, diag.AtPath(path, err)
		}
		formatted, mistakes := spec.Rewrite(path, data, check.Format)
		if errs = append(errs, mistakes...); !bytes.Equal(formatted, data) {
			changed = append(changed, atomicfile.File{Path: path, Data: formatted})
		}
	}
	return changed, errs.Err()
}
