package gofiles

import (
	"go/ast"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// wishes follow names from the spec to all declarations that have them, in any package. That
// finds more than a kernel reaches, but spares go/types most of a large module.
type wishes struct {
	seen    map[string]bool
	waiting map[string][]func() // for a name to be mentioned
	due     []func()
	kept    map[ast.Node]bool // declarations, and the files whose imports are on offer
}

// mention follows some names to their end.
func (w *wishes) mention(names ...string) {
	for w.note(names); len(w.due) > 0; {
		next := w.due[0]
		w.due = w.due[1:]
		next()
	}
}

func (w *wishes) note(names []string) {
	for _, name := range names {
		w.seen[name], w.due = true, append(w.due, w.waiting[name]...)
		delete(w.waiting, name)
	}
}

func (w *wishes) upon(name string, do func()) {
	if w.seen[name] {
		w.due = append(w.due, do)
	} else {
		w.waiting[name] = append(w.waiting[name], do)
	}
}

// want offers a package's declarations.
func (p *Program) want(f *folder) {
	if f.wanted {
		return
	}
	f.wanted = true
	for _, file := range f.files {
		for name, decl := range declarations(file) {
			p.upon(name.Name, func() {
				if !p.kept[decl] {
					p.kept[decl] = true
					p.offerImports(file)
					p.note(Mentions(decl))
				}
			})
		}
	}
}

func (p *Program) offerImports(file *ast.File) {
	if p.kept[file] {
		return
	}
	p.kept[file] = true
	for _, imported := range file.Imports {
		path, _ := strconv.Unquote(imported.Path.Value) // it has parsed
		dir := p.modules.folderOf(path)
		if dir == "" {
			continue
		}
		f := p.read(path, fromHere(dir))
		switch want := func() { p.want(f) }; {
		case imported.Name == nil && f.name == "": // nothing in it could be read
			p.upon(filepath.Base(dir), want)
		case imported.Name == nil:
			p.upon(f.name, want)
		case imported.Name.Name == ".":
			want()
		default:
			p.upon(imported.Name.Name, want)
		}
	}
}

// fromHere shortens a path for messages.
func fromHere(dir string) string {
	here, _ := os.Getwd() // without it, the path stays
	if relative, err := filepath.Rel(here, dir); err == nil && len(relative) < len(dir) {
		return relative
	}
	return dir
}

// pruned returns copies of files in which only the kept functions have bodies.
func (w *wishes) pruned(files []*ast.File) (copies []*ast.File) {
	for _, original := range files {
		file := *original
		file.Decls = slices.Clone(file.Decls)
		for i, decl := range file.Decls {
			if function, ok := decl.(*ast.FuncDecl); ok && !w.kept[decl] {
				file.Decls[i] = &ast.FuncDecl{Recv: function.Recv, Name: function.Name, Type: function.Type}
			}
		}
		copies = append(copies, &file)
	}
	return copies
}

// Kept lists the declarations that a kernel may reach, in no order.
func (p *Program) Kept() (decls []ast.Node) {
	for node := range p.kept {
		if _, isFile := node.(*ast.File); !isFile {
			decls = append(decls, node)
		}
	}
	return decls
}
