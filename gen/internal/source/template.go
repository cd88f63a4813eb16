package source

import (
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
	"text/template/parse"

	"github.com/kerngen/kerngen/gen/internal/ctext"
	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/render"
	"github.com/kerngen/kerngen/gen/internal/spec"
)

// Data is what a template sees, as docs/sources.md describes. missingKey relies on its name.
type Data struct {
	Name, Entry         string
	Type, T             string
	Params              string
	Sizes, Tune, Consts map[string]any
}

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
	element, _ := f.cType(f.Stored(slot.Arg).Name)
	switch name := slot.Name.Text; {
	case slot.Mode == spec.Scalar:
		return element + " " + name
	case slot.Local:
		return "__local " + element + " *" + name
	case slot.Constant:
		return "__constant " + element + " *" + name
	case slot.Batch:
		name = "const *" + name
		fallthrough
	default:
		if !slot.Writes() {
			element = "const " + element
		}
		return f.dialect.Global + element + " *" + name
	}
}

func (f *file) funcs() template.FuncMap {
	funcs := render.RepeatableFuncs()
	maps.Copy(funcs, render.DialectFuncs(f.dialect))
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

// No source holds a zero byte, so those can frame a mark.
var mark = regexp.MustCompile("\x00(\\d+):([^\x00]*)\x00")

func (f *file) render(path, text string) []ctext.Line {
	set := template.New(path).Option("missingkey=error").Funcs(bounded(f.funcs()))
	depth, written := 0, 0
	set.Funcs(template.FuncMap{"include": func(name string, data any) (string, error) {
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
	for _, name := range order {
		if _, err := set.New(name).Parse(texts[name]); err != nil {
			f.templateError(err)
			return nil
		}
	}
	for _, t := range set.Templates() {
		instrument(t.Root, t.ParseName, texts[t.ParseName])
	}
	out := output{written: &written}
	if err := set.ExecuteTemplate(&out, path, f.data()); err != nil {
		f.templateError(err)
		return nil
	}
	lines, place := ctext.Split("", out.String()), ctext.Line{File: path, Number: 1}
	for i, line := range lines {
		// A line belongs where its first text was written.
		for _, at := range mark.FindAllStringSubmatchIndex(line.Text, -1) {
			if strings.TrimSpace(mark.ReplaceAllString(line.Text[:at[0]], "")) == "" {
				place.Number, _ = strconv.Atoi(line.Text[at[2]:at[3]])
				place.File = line.Text[at[4]:at[5]]
			}
		}
		place.Text = mark.ReplaceAllString(line.Text, "")
		lines[i] = place
	}
	return lines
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
			if texts[path], err = ReadFile(path); err != nil {
				f.errs.Addf(pattern.Pos, "%v", err)
			}
		}
	}
	return texts
}

// instrument marks each line of text with its place, and prints values as C.
func instrument(list *parse.ListNode, path, text string) {
	if list == nil {
		return
	}
	markAt := func(line int) string { return fmt.Sprintf("\x00%d:%s\x00", line, path) }
	var nodes []parse.Node
	if len(list.Nodes) == 0 { // so that an empty loop, too, counts toward the limit
		nodes = append(nodes, &parse.TextNode{NodeType: parse.NodeText, Text: []byte(markAt(1 + strings.Count(text[:list.Position()], "\n")))})
	}
	for _, node := range list.Nodes {
		line := 1 + strings.Count(text[:node.Position()], "\n")
		nodes = append(nodes, &parse.TextNode{NodeType: parse.NodeText, Text: []byte(markAt(line))}, node)
		var branch *parse.BranchNode
		switch node := node.(type) {
		case *parse.TextNode:
			pieces := strings.Split(string(node.Text), "\n")
			for i := 1; i < len(pieces); i++ {
				pieces[i] = markAt(line+i) + pieces[i]
			}
			node.Text = []byte(strings.Join(pieces, "\n"))
		case *parse.ActionNode:
			if pipe := node.Pipe; len(pipe.Decl) == 0 {
				isField := strings.Contains(pipe.String(), ".Consts.") && len(pipe.Cmds) == 1 && len(pipe.Cmds[0].Args) == 1
				pipe.Cmds = append(pipe.Cmds, &parse.CommandNode{NodeType: parse.NodeCommand, Pos: node.Pos, Args: []parse.Node{
					parse.NewIdentifier(printFunc).SetPos(node.Pos), &parse.BoolNode{NodeType: parse.NodeBool, Pos: node.Pos, True: isField},
				}})
			}
		case *parse.IfNode:
			branch = &node.BranchNode
		case *parse.RangeNode:
			branch = &node.BranchNode
		case *parse.WithNode:
			branch = &node.BranchNode
		}
		if branch != nil {
			instrument(branch.List, path, text)
			instrument(branch.ElseList, path, text)
		}
	}
	list.Nodes = nodes
}

var (
	// Of errors within errors, which include gives, this matches the innermost.
	templatePlace = regexp.MustCompile(`(?s)^(?:.*: )?template: (.+?):(\d+):(?:(\d+):)? (?:executing ".*?" at <(.*?)>: )?(.*)$`)
	missingKey    = regexp.MustCompile(`^(?:map has no entry for key "(.*)"|can't evaluate field (\w+) in type source.Data)$`)
)

func (f *file) templateError(err error) {
	parts := templatePlace.FindStringSubmatch(err.Error())
	if parts == nil {
		f.errs.Addf(f.code.File.Pos, "%v", err)
		return
	}
	line, _ := strconv.Atoi(parts[2])
	col, _ := strconv.Atoi(parts[3])
	message := strings.TrimPrefix(parts[5], "error calling "+printFunc+": ")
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
