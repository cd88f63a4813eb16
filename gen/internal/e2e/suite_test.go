package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// TestSuite generates the kernels of testdata/suite and runs their tests.
func TestSuite(t *testing.T) {
	if testing.Short() {
		t.Skip("builds every kernel for every device")
	}
	dependOnSources(t)
	dir, err := filepath.Abs(filepath.Join("testdata", "suite"))
	gputest.Must(t, err)
	goTool(t, dir, "generate")
	// PoCL compiles one kernel at a time in a process, so two share the tests.
	const half = "^Test[A-M]"
	goTool(t, dir, "test", "-vet=off", "-run=^$") // builds them once for both
	for name, args := range map[string][]string{
		"vet":   {"vet", dir},
		"first": {"test", "-count=1", "-timeout=30m", "-run=" + half, dir},
		"rest":  {"test", "-count=1", "-timeout=30m", "-skip=" + half, dir},
		"nvrtc": {"test", "-count=1", "-run=TestGeneratedSourcesCompile", "../../gpu/internal/nvrtc", "-args", "-quick", "-generated=" + dir},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			goTool(t, ".", args...)
		})
	}
}

var (
	codeBlock = regexp.MustCompile("(?s)```(yaml|go)\r?\n(.*?)```")
	// The page shows what a line prints in a comment on it.
	printed = regexp.MustCompile(`fmt\.Println\((.*)\) +// ([^\r\n]*)`)
)

const recipesHead = `package recipes

import (
	"fmt"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[V any](v V, err error) V {
	check(err)
	return v
}

func prints(t *testing.T, want string, values ...any) {
	if got := fmt.Sprintln(values...); got != want+"\n" {
		t.Errorf("got %swant %s", got, want)
	}
}
`

// TestRecipes runs the specs and the Go of docs/recipes.md on every device.
func TestRecipes(t *testing.T) {
	if testing.Short() {
		t.Skip("builds every recipe for every device")
	}
	dependOnSources(t)
	page, err := os.ReadFile("../../../docs/recipes.md")
	gputest.Must(t, err)
	root, err := filepath.Abs("../../..")
	gputest.Must(t, err)
	dir := t.TempDir()
	files := map[string]string{
		"go.mod":          "module github.com/kerngen/kerngen/gen/recipes\n", // a path from which gputest can be imported
		"recipes_test.go": recipesHead,
	}
	for i, block := range codeBlock.FindAllStringSubmatch(string(page), -1) {
		switch code := printed.ReplaceAllString(block[2], "prints(t, `$2`, $1)"); {
		case block[1] == "yaml":
			files[fmt.Sprintf("block%d.yaml", i)] = block[2]
		case code == block[2]:
			t.Errorf("this code shows no result:\n%s", code)
		default:
			files["recipes_test.go"] += fmt.Sprintf("func TestBlock%d(t *testing.T) { gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {\n%s}) }\n", i, code)
		}
	}
	for name, text := range files {
		gputest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	output, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir, Package: "recipes"})
	gputest.Must(t, err)
	gputest.Must(t, output.Write())
	goTool(t, dir, "mod", "edit", "-go=1.25")
	goTool(t, dir, "work", "init", ".", root)
	goTool(t, dir, "test", "-count=1", ".")
}

// dependOnSources touches what only child processes read, so that go test does
// not reuse a result after a change there.
func dependOnSources(t *testing.T) {
	for _, dir := range []string{"../..", "../../../cmd", "../../../templates"} {
		gputest.Must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
			if err == nil && !strings.Contains(path, "_gen.") {
				_, err = os.Stat(path)
			}
			return err
		}))
	}
}

func goTool(t *testing.T, dir string, args ...string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	if out, err := command.CombinedOutput(); err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
}
