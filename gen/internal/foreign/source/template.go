package source

import (
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/render"
)

// Data is what a template sees, as docs/sources.md describes. missingKey relies on its name.
type Data struct {
	Name, Entry         string
	Type, T             string
	Params              string
	Sizes, Tune, Consts map[string]any
}

// String keeps an error of text/template's from printing the dicts, which a template can make hold themselves.
func (Data) String() string { return "the template's data" }

func (f *file) data() Data {
	d := Data{Name: f.Kernel.Name.Text, Entry: f.code.BareName(), Type: f.Type, Sizes: map[string]any{}, Tune: map[string]any{}, Consts: map[string]any{}}
	d.T, _ = f.cType(f.Type) // empty if there is no T
	for name, value := range f.Sizes {
		d.Sizes[name] = int(value)
	}
	for _, knob := range f.Kernel.Tune {
		d.Tune[knob.Name.Text] = int(knob.Value)
	}
	for _, c := range f.consts {
		d.Consts[c.name.Text] = c.value
	}
	var params []string
	for _, slot := range f.parameters() {
		params = append(params, f.declare(slot))
	}
	d.Params = strings.Join(params, ", ")
	return d
}

func (f *file) declare(slot spec.Slot) string {
	element, _ := f.cType(f.ElementName(slot.Arg))
	name := slot.Name.Text
	switch {
	case slot.Mode == spec.Scalar:
		return element + " " + name
	case slot.Local:
		return "__local " + element + " *" + name
	case slot.Constant:
		return "__constant " + element + " *" + name
	case slot.Batch:
		name = "const *" + name
	}
	if !slot.Writes() {
		element = "const " + element
	}
	return f.dialect.Global + element + " *" + name
}

func (f *file) funcs() template.FuncMap {
	funcs := render.RepeatableFuncs()
	maps.Copy(funcs, render.DialectFuncs(f.dialect))
	funcs["cuda"] = f.isCUDA
	for name, words := range map[string][2]string{
		"kernel": {`extern "C" __global__`, "__kernel"}, "restrict": {"__restrict__", "restrict"}, "constant": {"__constant__", "__constant"},
	} {
		funcs[name] = func() string { return f.pick(words[0], words[1]) }
	}
	for name, words := range map[string][2]string{
		"thread": {"threadIdx.@", "get_local_id(@)"}, "group": {"blockIdx.@", "get_group_id(@)"},
		"groups": {"gridDim.@", "get_num_groups(@)"}, "groupSize": {"blockDim.@", "get_local_size(@)"},
		"item": {"((size_t)blockIdx.@ * blockDim.@ + threadIdx.@)", "get_global_id(@)"},
	} {
		funcs[name] = func(axes ...int) (string, error) {
			axis := append(axes, 0)[0]
			if len(axes) > 1 || axis < 0 || axis > 2 {
				return "", errors.New("want no axis, or 0, 1 or 2")
			}
			return strings.ReplaceAll(f.pick(words[0], words[1]), "@", f.pick("xyz", "012")[axis:axis+1]), nil
		}
	}
	funcs["ctype"], funcs["literal"] = f.cType, f.typedLiteral
	funcs[printFunc] = f.print
	return funcs
}

// printFunc ends every pipeline that prints, as html/template's escapers do.
const printFunc = "kgPrint"

// print takes an int64 for a plain integer unless it is a const's, since sprig counts in them.
func (f *file) print(isField bool, value any) (string, error) {
	if n, ok := value.(int64); ok && !isField {
		value = int(n)
	} else if value == nil {
		return "", errors.New("there is no value to print")
	}
	return f.literal(value), nil
}

func (f *file) render(path, text string) []ctext.Line {
	set := template.New(path).Option("missingkey=error").Funcs(bounded(f.funcs()))
	depth, written := 0, 0
	set.Funcs(template.FuncMap{nestFunc: new(nesting).add, "include": func(name string, data any) (string, error) {
		if depth++; depth > maxDepth {
			return "", errors.New("it includes itself without end")
		}
		written += includeCost
		out := output{written: &written}
		err := set.ExecuteTemplate(&out, name, data)
		depth--
		return mark.ReplaceAllString(out.String(), ""), err
	}})
	texts := f.partials()
	delete(texts, path)
	order := append(slices.Sorted(maps.Keys(texts)), path) // so that its own definitions win
	texts[path] = text
	markers := map[string]*marker{}
	for _, name := range order {
		if markers[name] = newMarker(name, texts[name]); !checkNesting(name, texts[name], f.errs) {
			return nil
		}
		if _, err := set.New(name).Parse(texts[name]); err != nil {
			f.templateError(err, f.code.File.Pos)
			return nil
		}
	}
	for _, t := range set.Templates() {
		markers[t.ParseName].instrument(t.Root, 1)
	}
	out := output{written: &written}
	if err := set.ExecuteTemplate(&out, path, f.data()); err != nil {
		f.templateError(err, out.place(f.code.File.Pos))
		return nil
	}
	return placedLines(path, out.String())
}

func (f *file) partials() map[string]string {
	texts := map[string]string{}
	for _, pattern := range f.Kernel.Source.Partials {
		paths, _ := filepath.Glob(ctext.Resolve(f.folder, pattern.Text))
		if len(paths) == 0 {
			f.errs.Addf(pattern.Pos, "no file matches %s", pattern.Text)
		}
		for _, path := range paths {
			var err error
			if texts[path], err = ctext.ReadFile(path); err != nil {
				f.errs.Addf(pattern.Pos, "%v", err)
			}
		}
	}
	return texts
}

var (
	// Of errors within errors, which include gives, this matches the innermost.
	templatePlace = regexp.MustCompile(`(?s)^(?:.*: )?template: (.+?):(\d+):(?:(\d+):)? (?:executing ".*?" at <(.*?)>: )?(.*)$`)
	missingKey    = regexp.MustCompile(`^(?:map has no entry for key "(.*)"|can't evaluate field (\w+) in type source.Data)$`)
)

func (f *file) templateError(err error, fallback diag.Pos) {
	parts := templatePlace.FindStringSubmatch(err.Error())
	if parts == nil {
		f.errs.Addf(fallback, "%v", err)
		return
	}
	line, _ := strconv.Atoi(parts[2])
	col, _ := strconv.Atoi(parts[3])
	message := strings.TrimPrefix(strings.TrimPrefix(parts[5], "error calling "+printFunc+": "), "error calling "+nestFunc+": ")
	if key := missingKey.FindStringSubmatch(message); key != nil {
		message = "there is no " + parts[4]
		switch {
		case slices.Contains(f.OpenSizes(), key[1]):
			message += " until the launch, as it has a range; use the macro " + key[1]
		case key[2] != "":
			message += diag.Choices(key[2], strings.Fields("Name Entry Type T Params Sizes Tune Consts"))
		default:
			message += diag.NearMiss(key[1], slices.Sorted(maps.Keys(f.macros())))
		}
	}
	f.errs.Addf(diag.Pos{File: parts[1], Line: line, Col: col + 1}, "%s", message)
}
