package gofiles

import (
	"fmt"
	"go/ast"
	"go/types"
	"os"
	"path/filepath"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// A folder is one package.
type folder struct {
	path, name string
	files      []*ast.File // that kernels are built from
	others     []*ast.File // its tests, and its files for particular systems
	wanted     bool        // whether a kernel may reach it
	checking   bool
	pkg        *types.Package
}

// read parses the package in a folder, once.
func (p *Program) read(importPath, dir string) *folder {
	if known := p.folders[importPath]; known != nil {
		return known
	}
	f := &folder{path: importPath}
	p.folders[importPath] = f
	entries, _ := os.ReadDir(dir) // a package that is missing matters only where it is used
	for _, entry := range entries {
		if name := entry.Name(); strings.HasSuffix(name, ".go") && !strings.ContainsAny(name[:1], "._") && !entry.IsDir() {
			p.readFile(f, filepath.Join(dir, name))
		}
	}
	return f
}

func (p *Program) readFile(f *folder, path string) {
	read := p.parseOnce(path)
	if read.mistake != nil {
		p.broken[f] = append(p.broken[f], *read.mistake)
	}
	file := read.file
	if file == nil {
		return
	}
	if p.owners[p.files.File(file.FileStart)] = f; !read.forKernels {
		f.others = append(f.others, file)
		return
	}
	if f.name != "" && f.name != file.Name.Name {
		first := p.Pos(f.files[0].Package).File
		p.broken[f] = append(p.broken[f], diag.Error{
			Pos:     p.Pos(file.Name.Pos()),
			Message: fmt.Sprintf("this file is in package %s, and %s in package %s; a folder holds one package", file.Name.Name, first, f.name),
		})
		return
	}
	f.name, f.files = file.Name.Name, append(f.files, file)
}
