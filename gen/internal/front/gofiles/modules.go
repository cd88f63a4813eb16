package gofiles

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/kerngen/kerngen/internal/textfile"
)

// modules holds the folders of the modules whose packages a kernel may reach, by their paths.
type modules map[string]string

// findModules reads the go.mod above a folder, and the go.work that the go command would. It also returns the folder's import path.
func findModules(dir string) (all modules, own string, err error) {
	all = modules{}
	goMod := findAbove(dir, "go.mod")
	if goMod == "" {
		return all, "command-line-arguments", nil
	}
	root := filepath.Dir(goMod)
	name, err := all.add(root, true)
	if err != nil {
		return nil, "", err
	}
	within, _ := filepath.Rel(root, dir) // root lies above dir
	return all, path.Join(name, filepath.ToSlash(within)), all.addWorkspace(dir)
}

func findAbove(dir, name string) string {
	if info, err := os.Stat(filepath.Join(dir, name)); err == nil && !info.IsDir() {
		return filepath.Join(dir, name)
	} else if parent := filepath.Dir(dir); parent != dir {
		return findAbove(parent, name)
	}
	return ""
}

func readModuleFile(path string) ([]byte, error) {
	data, err := textfile.ReadAtMost(path, maxFileBytes)
	return []byte(textfile.Decode(data)), err
}

// add takes the module in a folder. For a main module it also takes those that it replaces with folders.
func (all modules) add(root string, main bool) (name string, err error) {
	path := filepath.Join(root, "go.mod")
	data, err := readModuleFile(path)
	if err != nil {
		return "", err
	}
	if name = modfile.ModulePath(data); name == "" {
		return "", fmt.Errorf("%s names no module", path)
	}
	all[name] = root
	// A directive of a later release of Go is no reason to refuse the module's own packages.
	if file, err := modfile.Parse(path, data, nil); err == nil && main {
		all.addReplaced(root, file.Replace)
	}
	return name, nil
}

func (all modules) addReplaced(root string, replacements []*modfile.Replace) {
	for _, r := range replacements {
		if r.New.Version == "" && all[r.Old.Path] == "" {
			all[r.Old.Path] = resolve(root, r.New.Path)
		}
	}
}

func (all modules) addWorkspace(dir string) error {
	path := os.Getenv("GOWORK")
	if path == "" || path == "auto" {
		path = findAbove(dir, "go.work")
	}
	if path == "" || path == "off" {
		return nil
	}
	data, err := readModuleFile(path)
	if err != nil {
		return err
	}
	file, err := modfile.ParseWork(path, data, nil)
	if err != nil {
		return err
	}
	root := filepath.Dir(path)
	for _, r := range file.Replace { // these come before a module's own
		if !strings.HasPrefix(dir, all[r.Old.Path]) {
			delete(all, r.Old.Path)
		}
	}
	all.addReplaced(root, file.Replace)
	for _, use := range file.Use {
		if _, err := all.add(resolve(root, use.Path), true); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
	}
	return nil
}

func resolve(dir, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// folderOf is empty for a package of no such module.
func (all modules) folderOf(importPath string) string {
	for module := importPath; module != "." && module != "/"; module = path.Dir(module) {
		if root := all[module]; root != "" {
			return filepath.Join(root, filepath.FromSlash(importPath[len(module):]))
		}
	}
	return ""
}
