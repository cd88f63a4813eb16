package render

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"text/template/parse"

	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/templates"
)

func TestTemplatesReadAsCode(t *testing.T) {
	actions := regexp.MustCompile(`(?s)\{\{[^{].*?\}\}`)
	quoted := regexp.MustCompile(`".*?"`)
	helperName := regexp.MustCompile(`^(kg_\w+|KG_\w+|[iu]\d+|double|T|stored_t)$`)
	shallow, _ := fs.Glob(templates.Files, "*/*.tmpl")
	deep, _ := fs.Glob(templates.Files, "*/*/*.tmpl")
	if len(shallow) == 0 || len(deep) == 0 {
		t.Fatal("no templates")
	}
	for _, file := range append(shallow, deep...) {
		data, _ := templates.Files.ReadFile(file)
		text, top := string(data), strings.Split(file, "/")[0]
		if long := regexp.MustCompile(`.{121,}`).FindString(strings.ReplaceAll(text, "\t", "    ")); long != "" {
			t.Errorf("%s has a long line: %s", file, long)
		}
		if !strings.HasPrefix(text, "{{/*") {
			t.Errorf("%s does not open with a comment", file)
		}
		if top != "target" && regexp.MustCompile(`\{\{[^/}]*\b(cuda|opencl)\b`).MatchString(text) {
			t.Errorf("%s asks for a target, not a capability", file)
		}
		defined, tree := map[string]*parse.Tree{}, parse.New(path.Base(file))
		tree.Mode = parse.SkipFuncCheck
		if _, err := tree.Parse(text, "", "", defined); err != nil {
			t.Fatal(err)
		}
		for name, tree := range defined {
			if name != path.Base(file) && !helperName.MatchString(name) && strings.HasPrefix(name, top+"/") != (top != "op") {
				t.Errorf("%s defines %q; shared names, and only those, start with their folder", file, name)
			}
			code := quoted.ReplaceAllString(actions.ReplaceAllString(tree.Root.String(), ""), "")
			if strings.Count(code, "{") != strings.Count(code, "}") {
				t.Errorf("the braces of %q in %s do not balance", name, file)
			}
		}
	}
}

func TestLibraryIsTidy(t *testing.T) {
	const shared = `(?m)^.{121,}|\{\n *\}|[^\w.)]0 [*+] |[*+] 0[^\w.]|\* 1[^\w.]`
	for extension, noise := range map[string]string{"go": `|^ +(_(, _)* = .*|\{)$`, "cu": "", "cl": ""} {
		paths, _ := filepath.Glob("../../../generated/*_gen." + extension)
		if len(paths) == 0 {
			t.Fatalf("the library has no .%s files", extension)
		}
		for _, path := range paths {
			text, err := os.ReadFile(path)
			if found := regexp.MustCompile(shared+noise).FindAllString(strings.ReplaceAll(string(text), "\t", "    "), 3); found != nil || err != nil {
				t.Errorf("%s: %q %v", path, found, err)
			}
		}
	}
}

// A pass that did not wait would race with the one before it.
func TestOverlappingPassesWait(t *testing.T) {
	read := func(pattern string) (all string) {
		paths, _ := filepath.Glob("../../../generated/" + pattern)
		for _, path := range paths {
			all += gputest.Read(t, path)
		}
		return all
	}
	waiting := map[string]bool{}
	for _, kernel := range regexp.MustCompile(`(\w+)\([^(){};]*\) \{\n(?: +__shared__.*\n)? +kg_await_pass\(\);`).FindAllStringSubmatch(read("*.cu"), -1) {
		waiting[kernel[1]] = true
	}
	plans := regexp.MustCompile(`(?s)Overlaps: +true,.*?\n\t\}`).FindAllString(read("*_gen.go"), -1)
	if len(plans) == 0 {
		t.Fatal("no plan overlaps its passes")
	}
	for _, entry := range regexp.MustCompile(`Entry: +"(\w+)"`).FindAllStringSubmatch(strings.Join(plans, ""), -1) {
		if !waiting[entry[1]] {
			t.Errorf("%s does not start with .Arguments", entry[1])
		}
	}
}
