package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/internal/atomicfile"
	"github.com/kerngen/kerngen/internal/textfile"
)

// checkOutFiles refuses what --out could never save, before time is spent on the run.
func checkOutFiles(files map[string]string) error {
	owners := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		path := filepath.Clean(files[name])
		if files[name] == "" {
			return usagef("--out %s names no file", name)
		}
		if owner, taken := owners[path]; taken {
			return usagef("--out %s and --out %s both name %s", owner, name, path)
		}
		owners[path] = name
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			return fmt.Errorf("--out %s: %s is a folder", name, path)
		} else if err == nil && info.Mode().IsRegular() && info.Size() > 0 {
			if err := checkReplaceable(path); err != nil {
				return fmt.Errorf("--out %s: %w", name, err)
			}
		}
		if !isFolder(filepath.Dir(path)) {
			return fmt.Errorf("--out %s: there is no folder %s", name, filepath.Dir(path))
		}
	}
	return nil
}

// checkReplaceable goes by content, since an output may be saved under any name.
func checkReplaceable(path string) error {
	const magic = "\x93NUMPY"
	start, err := textfile.ReadAtMost(path, int64(len(magic)))
	if err == nil && string(start) != magic {
		return fmt.Errorf("%s exists and is not a .npy file; name another, or remove it", path)
	}
	return err
}

// save replaces no file until all are on disk.
func save(outputs []gen.Values, files map[string]string) error {
	byName := map[string]gen.Values{}
	for _, output := range outputs {
		byName[output.Name] = output
	}
	var saved []atomicfile.File
	for _, name := range slices.Sorted(maps.Keys(files)) {
		output, ok := byName[name]
		if !ok {
			return usagef("--out %s: the outputs are %s", name, strings.Join(slices.Sorted(maps.Keys(byName)), ", "))
		}
		saved = append(saved, atomicfile.File{Path: files[name], Data: output.NPY()})
	}
	if err := atomicfile.Write(saved...); err != nil {
		return fmt.Errorf("--out: %w", err)
	}
	return nil
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
