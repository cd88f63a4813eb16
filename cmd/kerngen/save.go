package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen"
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
	isNPY, err := startsWith(path, "\x93NUMPY")
	if err == nil && !isNPY {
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
	names := slices.Sorted(maps.Keys(files))
	for _, name := range names {
		if _, ok := byName[name]; !ok {
			return usagef("--out %s: the outputs are %s", name, strings.Join(slices.Sorted(maps.Keys(byName)), ", "))
		}
	}
	drafts := map[string]string{}
	defer func() {
		for _, draft := range drafts {
			_ = os.Remove(draft) // it is gone if all went well
		}
	}()
	failure := func(name string, err error) error {
		// The system's own wording names the draft, which the user has never heard of.
		return fmt.Errorf("--out %s: %s: %w", name, files[name], errors.Unwrap(err))
	}
	for _, name := range names {
		path := files[name]
		// A link, pipe or device must stay what it is, so it is written in place.
		if info, err := os.Lstat(path); err != nil || info.Mode().IsRegular() {
			path = filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".kerngen-draft")
			drafts[name] = path
		}
		if err := os.WriteFile(path, byName[name].NPY(), 0o666); err != nil {
			return failure(name, err)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(drafts)) {
		if err := os.Rename(drafts[name], files[name]); err != nil {
			return failure(name, err)
		}
	}
	return nil
}
