package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
	"github.com/kerngen/kerngen/internal/textfile"
)

// findSpecs expands folders and patterns, and lists each file once. A path may give none
// if it once did, as the files in the output folder show, since those must then be removed.
func findSpecs(paths []string, outputDir string) ([]string, error) {
	output, err := outdir.Scan(outputDir, nil)
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []string{"."}
	}
	var found []string
	seen := map[string]bool{}
	for _, path := range paths {
		files, err := expandPath(path, output)
		if err != nil {
			return nil, err
		}
		for _, file := range files {
			absolute, err := filepath.Abs(file)
			if err != nil {
				return nil, err
			}
			if !seen[absolute] {
				seen[absolute], found = true, append(found, file)
			}
		}
	}
	return found, nil
}

func expandPath(path string, output *outdir.Folder) ([]string, error) {
	info, err := os.Stat(path)
	var candidates []string
	switch {
	case err == nil && !info.IsDir():
		return []string{path}, nil
	case err == nil:
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			candidates = append(candidates, filepath.Join(path, entry.Name()))
		}
	case strings.ContainsAny(path, "*?["):
		if candidates, err = filepath.Glob(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	case errors.Is(err, fs.ErrNotExist) && output.HasFilesFrom(path):
	default:
		return nil, diag.AtPath(path, err)
	}
	specs := slices.DeleteFunc(candidates, func(file string) bool {
		extension := strings.ToLower(filepath.Ext(file))
		return extension != ".yaml" && extension != ".yml" || strings.HasPrefix(filepath.Base(file), ".")
	})
	yamlFiles := len(specs)
	specs = slices.DeleteFunc(specs, func(file string) bool { return isOtherYAML(file) && !output.HasFilesOf(file) })
	switch {
	case len(specs) > 0 || output.HasFilesFrom(path):
		return specs, nil
	case yamlFiles > 0:
		return nil, fmt.Errorf("%s: no spec there; none of its YAML files has the key kernels", path)
	}
	return nil, fmt.Errorf("%s: no .yaml or .yml file there", path)
}

// isOtherYAML is false for a file that cannot be read, so that loading it says why.
func isOtherYAML(path string) bool {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return true
	}
	var ops []string
	for _, operation := range op.All() {
		ops = append(ops, operation.Name)
	}
	data, err := textfile.ReadAtMost(path, spec.MaxFileBytes)
	return err == nil && !spec.Resembles(textfile.Decode(data), ops)
}

// commentName is a spec's base name, made harmless in a comment of any language.
func commentName(path string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" .-_", r) {
			return r
		}
		return '_'
	}, filepath.Base(path))
}

// wrapperName is the Go file for a spec. Its ending keeps a name such as
// sum_windows or scan_test from acting as a build constraint.
func wrapperName(path string) string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	words := strings.FieldsFunc(strings.ToLower(stem), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		words = []string{"kernels"}
	}
	return strings.Join(words, "_") + "_gen.go"
}

func testsName(path string) string { return strings.TrimSuffix(wrapperName(path), ".go") + "_test.go" }

func ptxName(path string) string { return strings.TrimSuffix(wrapperName(path), ".go") + ".ptx" }
