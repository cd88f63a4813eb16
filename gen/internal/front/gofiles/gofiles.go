// Package gofiles reads the Go files that a spec names, with the packages of their module or workspace that they import.
//
// It needs no Go toolchain and no other package. It type-checks only the functions whose names the spec leads to, and keeps
// the errors for package check, which reports those that a kernel reaches.
package gofiles

import (
	"errors"
	"go/ast"
	"go/token"
	"go/types"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

// The positions in Go files lie from Start to End, apart from those in a spec and in the built-in functions.
const (
	Start = 1 << 24
	End   = 1 << 30
)

// A Program is the Go code of one spec. It does not change once it is loaded.
type Program struct {
	Code
	Dir string
	Own *types.Package
	// Visible holds what the named files declare, and Imports what they import. An import is nil if
	// two files mean different packages by its name.
	Visible map[string]types.Object
	Imports map[string]*types.Package

	*Parser
	modules  modules
	provided map[string]*types.Package
	folders  map[string]*folder
	owners   map[*token.File]*folder
	broken   map[*folder]diag.List // mistakes that count if the package is wanted
	errors   []types.Error
	wishes
}

// Load takes the names that the spec mentions, and the packages that stand in for some of the standard library, by their paths.
func Load(parser *Parser, named []spec.Word, mentioned []string, provided map[string]*types.Package) (*Program, diag.List) {
	p := &Program{
		Code: NewCode(), Visible: map[string]types.Object{}, Imports: map[string]*types.Package{},
		Parser: parser, provided: provided, folders: map[string]*folder{}, owners: map[*token.File]*folder{}, broken: map[*folder]diag.List{},
		wishes: wishes{seen: map[string]bool{}, waiting: map[string][]func(){}, kept: map[ast.Node]bool{}},
	}
	own, listed, errs := p.readOwn(named)
	if len(errs) > 0 {
		return nil, errs
	}
	p.want(own)
	for _, file := range listed {
		p.offerImports(file)
	}
	p.mention(mentioned...)
	for f, mistakes := range p.broken {
		if f.wanted {
			errs = append(errs, mistakes...)
		}
	}
	if len(errs) > 0 {
		return nil, errs
	}
	p.Own = p.check(own)
	for _, file := range listed {
		p.show(file)
	}
	return p, nil
}

// readOwn reads the package of the named files, and finds those in it.
func (p *Program) readOwn(named []spec.Word) (own *folder, listed []*ast.File, errs diag.List) {
	pathOf := func(name spec.Word) string { return resolve(filepath.Dir(name.Pos.File), name.Text) }
	p.Dir = filepath.Dir(pathOf(named[0]))
	absolute, err := filepath.Abs(p.Dir)
	var importPath string
	if err == nil {
		p.modules, importPath, err = findModules(absolute)
	}
	if err != nil {
		errs.Addf(named[0].Pos, "cannot tell which module this is in: %v", err)
		return nil, nil, errs
	}
	own = p.read(importPath, p.Dir)
	for _, name := range named {
		i := slices.IndexFunc(own.files, func(file *ast.File) bool { return p.Pos(file.Package).File == pathOf(name) })
		switch _, err := os.Stat(pathOf(name)); {
		case err != nil:
			errs.Addf(name.Pos, "%v; a path under go starts from the spec's folder", diag.AtPath(pathOf(name), err))
		case filepath.Dir(pathOf(name)) != p.Dir:
			errs.Addf(name.Pos, "%s is not beside %s; name files of one package, and let them import any other", name.Text, named[0].Text)
		case i >= 0:
			listed = append(listed, own.files[i])
		case p.broken[own] == nil:
			errs.Addf(name.Pos, "%s is no Go file that the package has on every system; tests, generated files and those with build constraints cannot be named", name.Text)
		}
	}
	return own, listed, append(errs, p.broken[own]...)
}

// check type-checks a package, less the bodies of the functions that are not kept.
func (p *Program) check(f *folder) *types.Package {
	if f.pkg != nil {
		return f.pkg
	}
	config := &types.Config{Importer: importer{p}, Sizes: types.SizesFor("gc", "amd64"), Error: func(err error) {
		if e := (types.Error{}); errors.As(err, &e) {
			p.errors = append(p.errors, e)
		}
	}}
	f.checking = true
	files := p.pruned(f.files)
	f.pkg, _ = config.Check(f.path, p.files, files, p.Info) // which returns the first of the errors
	f.checking = false
	p.Declare(files...)
	return f.pkg
}

type importer struct{ *Program }

func (p importer) Import(path string) (*types.Package, error) {
	switch f := p.folders[path]; {
	case path == "unsafe":
		return types.Unsafe, nil
	case p.provided[path] != nil:
		return p.provided[path], nil
	case f == nil || !f.wanted || f.checking || f.files == nil:
		return nil, errors.ErrUnsupported
	default:
		return p.check(f), nil
	}
}

// Has reports whether a package is one that kernels may use.
func (p *Program) Has(pkg *types.Package) bool {
	f := p.folders[pkg.Path()]
	return pkg == types.Unsafe || p.provided[pkg.Path()] == pkg || f != nil && f.pkg == pkg
}

// show lets bodies see what a file declares and imports.
func (p *Program) show(file *ast.File) {
	for _, name := range p.Own.Scope().Names() {
		if object := p.Own.Scope().Lookup(name); file.FileStart <= object.Pos() && object.Pos() < file.FileEnd {
			p.Visible[name] = object
		}
	}
	for _, imported := range file.Imports {
		name := p.Info.PkgNameOf(imported)
		if name == nil || name.Name() == "_" || name.Name() == "." {
			continue
		}
		earlier, repeated := p.Imports[name.Name()]
		if p.Imports[name.Name()] = name.Imported(); repeated && earlier != name.Imported() {
			p.Imports[name.Name()] = nil
		}
	}
}

// ErrorsIn lists those of go/types within a declaration.
func (p *Program) ErrorsIn(decl ast.Node) []types.Error {
	return slices.DeleteFunc(slices.Clone(p.errors), func(e types.Error) bool {
		return e.Pos < decl.Pos() || e.Pos >= decl.End() || strings.HasPrefix(e.Msg, "\t")
	})
}

// Place is the same on any machine: its file is a bare name, after the import path of any package but the spec's own.
func (p *Program) Place(pos token.Pos) diag.Pos {
	at := p.Pos(pos)
	if at.File = filepath.Base(at.File); p.owners[p.files.File(pos)].pkg != p.Own {
		at.File = path.Join(p.owners[p.files.File(pos)].path, at.File)
	}
	return at
}
