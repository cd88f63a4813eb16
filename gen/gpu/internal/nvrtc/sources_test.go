package nvrtc_test

import (
	"flag"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
	"github.com/kerngen/kerngen/gen/gpu/internal/nvrtc"
	"github.com/kerngen/kerngen/gen/gpu/launch/formula"
)

var generated = flag.String("generated", filepath.Join("..", "..", "..", "..", "generated"), "the `folder` whose CUDA sources to compile")

var quick = flag.Bool("quick", false, "compile without optimising, where NVRTC can")

// Without a GPU nothing runs the CUDA sources, so each is at least compiled: as
// it stands, and for every other plan that CUDA may choose.
func TestGeneratedSourcesCompile(t *testing.T) {
	c, err := nvrtc.Find(0)
	if err != nil && os.Getenv("CI") != "" && dynlib.Unavailable == nil {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	if _, err := os.Stat(*generated); err != nil {
		t.Skip("the repository's sources are not here")
	}
	target, err := c.Target(90)
	if err != nil {
		t.Fatal(err)
	}
	target.PTX = false
	var options []string
	if fast := []string{"--Ofast-compile=max"}; *quick { // since NVRTC 12.9
		if _, err := c.Compile(driver.Program{Text: "\n", Options: fast}, target); err == nil {
			options = fast
		}
	}
	variants := readVariants(t, *generated)
	paths, err := filepath.Glob(filepath.Join(*generated, "*_gen.cu"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no sources in %s: %v", *generated, err)
	}
	for _, path := range paths {
		source, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if strings.Contains(string(source), "kg_add_global_f64") {
			checkMaxwell(t, c, target, string(source))
		}
		preambles := variants[filepath.Base(path)].preambles(t, c.MaxCluster(target.Arch, 132))
		if len(preambles) == 0 {
			t.Errorf("%s has no plan for CUDA", path)
		}
		for index, preamble := range preambles {
			if slices.Contains(strings.FieldsFunc(string(source), isLineEnd), fmt.Sprint("#define KG_PLAN ", index)) {
				preamble = ""
			}
			t.Run(fmt.Sprint(filepath.Base(path), "/", index), func(t *testing.T) {
				t.Parallel()
				if _, err := c.Compile(driver.Program{Text: preamble + string(source), Options: options}, target); err != nil {
					t.Errorf("%s%v", preamble, err)
				}
			})
		}
	}
}

// checkMaxwell takes a source's branches for sm_50, which NVRTC 13 cannot target and which has no atomic addition of doubles.
func checkMaxwell(t *testing.T, c *nvrtc.Compiler, target nvrtc.Target, source string) {
	target.PTX = true
	ptx, err := c.Compile(driver.Program{Text: strings.Replace(source, "(__CUDA_ARCH__ / 10)", "50", 1)}, target)
	if text := string(ptx.Image); err != nil || !strings.Contains(text, ".cas.b64") || regexp.MustCompile(`(atom|red)\S*\.add\.f64`).MatchString(text) {
		t.Errorf("for sm_50, doubles are not added by compare-and-swap (%v)", err)
	}
}

func isLineEnd(r rune) bool { return r == '\n' || r == '\r' }

// A variant is the syntax of a launch.Variant and of its kernel. The descriptors
// are private to their package, so they are read from its source.
type variant struct{ kernel, literal ast.Expr }

// readVariants finds the variant that embeds each file.
func readVariants(t *testing.T, dir string) map[string]variant {
	paths, err := filepath.Glob(filepath.Join(dir, "*_gen.go"))
	if err != nil {
		t.Fatal(err)
	}
	embedded, byName := map[string]string{}, map[string]variant{}
	for _, path := range paths {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if decl, ok := node.(*ast.GenDecl); ok && decl.Doc != nil {
				if name, ok := strings.CutPrefix(decl.Doc.List[len(decl.Doc.List)-1].Text, "//go:embed "); ok {
					embedded[name] = text(decl.Specs[0].(*ast.ValueSpec).Names[0])
				}
			} else if kernel, ok := node.(*ast.CompositeLit); ok {
				for _, literal := range list(kernel, "Variants") {
					byName[text(field(literal, "CUDA"))] = variant{kernel, literal}
				}
			}
		}
	}
	variants := map[string]variant{}
	for file, name := range embedded {
		variants[file] = byName[name]
	}
	return variants
}

func field(literal ast.Expr, name string) ast.Expr {
	for _, element := range elements(literal) {
		if pair, ok := element.(*ast.KeyValueExpr); ok && text(pair.Key) == name {
			return pair.Value
		}
	}
	return nil
}

func list(literal ast.Expr, name string) []ast.Expr { return elements(field(literal, name)) }

func elements(e ast.Expr) []ast.Expr {
	if literal, ok := e.(*ast.CompositeLit); ok {
		return literal.Elts
	}
	return nil
}

func text(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.BasicLit:
		if s, err := strconv.Unquote(e.Value); err == nil {
			return s
		}
		return e.Value
	}
	return ""
}

func number(e ast.Expr) int64 {
	n, _ := strconv.ParseInt(text(e), 10, 64) // a field that is left out is 0
	return n
}

// preambles tries many launches, and returns the launcher's lines for each plan
// that one of them chooses.
func (v variant) preambles(t *testing.T, cluster int64) map[int]string {
	found := map[int]string{}
	plans := list(v.literal, "Plans")
	for _, device := range []limits{{256 << 20, cluster}, {256 << 20, 0}, {1, 0}} {
		for size := int64(3); size < 1<<24; size += size/4 + 1 {
			for _, items := range []int64{size, 1 << 33} {
				for index, plan := range plans {
					if lines, ok := choose(t, plan, v.values(size, items, device), size); ok {
						if found[index] == "" {
							found[index] = fmt.Sprintf("#define KG_PLAN %d\n%s", index, lines)
						}
						break
					}
				}
			}
		}
	}
	return found
}

// choose works out a plan's constants, and then its condition, which may use them.
// A launch that overflows chooses nothing.
func choose(t *testing.T, plan ast.Expr, known map[string]int64, size int64) (lines string, chosen bool) {
	for _, constant := range list(plan, "Constants") {
		name, source, _ := strings.Cut(text(constant), " = ")
		value, ok := evaluate(t, source, known, size)
		if !ok {
			return "", false
		}
		known["$"+name] = value
		lines += fmt.Sprintf("#define %s %d\n", name, value)
	}
	when := field(plan, "When")
	if when == nil {
		return lines, true
	}
	holds, ok := evaluate(t, text(when), known, size)
	return lines, ok && holds != 0
}

type limits struct{ scratch, cluster int64 }

// values describes a typical GPU, with each open size as near to size as it can be.
func (v variant) values(size, items int64, device limits) map[string]int64 {
	known := map[string]int64{
		"$cuda": 1, "$cpu": 0, "$units": 132, "$maxBlock": 1024, "$maxShared": 48 << 10,
		"$scratchLimit": device.scratch, "$maxCluster": device.cluster, "$items": items,
	}
	for i, open := range list(v.kernel, "Sizes") {
		value := number(list(v.literal, "Sizes")[i])
		if value == 0 {
			value = min(max(size, number(field(open, "Min"))), number(field(open, "Max")))
		}
		known[text(field(open, "Name"))] = value
	}
	return known
}

// evaluate takes a name that is not known, such as an extent, to have the value other.
func evaluate(t *testing.T, source string, known map[string]int64, other int64) (value int64, ok bool) {
	f, err := formula.Parse(source)
	if err != nil {
		t.Fatal(err)
	}
	f = f.Fold(known)
	rest := map[string]int64{}
	for _, name := range f.Names() {
		rest[name] = other
	}
	return f.Fold(rest).Constant()
}
