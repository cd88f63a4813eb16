package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// TestSuite generates the kernels of testdata/suite and runs their tests.
func TestSuite(t *testing.T) {
	if testing.Short() {
		t.Skip("builds every kernel for every device")
	}
	DependOnSources(t, "../../..")
	dir, err := filepath.Abs(filepath.Join("testdata", "suite"))
	gputest.Must(t, err)
	MustGo(t, dir, "generate")
	// PoCL compiles one kernel at a time in a process, so two share the tests.
	const half = "^Test[A-M]"
	MustGo(t, dir, "test", "-vet=off", "-run=^$") // builds them once for both
	for name, args := range map[string][]string{
		"vet":   {"vet", dir},
		"first": {"test", "-count=1", "-timeout=30m", "-run=" + half, dir},
		"rest":  {"test", "-count=1", "-timeout=30m", "-skip=" + half, dir},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			MustGo(t, ".", args...)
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
	t.Parallel()
	files := map[string]string{"recipes_test.go": recipesHead}
	for i, block := range codeBlock.FindAllStringSubmatch(gputest.Read(t, "../../../docs/recipes.md"), -1) {
		switch code := printed.ReplaceAllString(block[2], "prints(t, `$2`, $1)"); {
		case block[1] == "yaml":
			files[fmt.Sprintf("block%d.yaml", i)] = block[2]
		case code == block[2]:
			t.Errorf("this code shows no result:\n%s", code)
		default:
			files["recipes_test.go"] += fmt.Sprintf("func TestBlock%d(t *testing.T) { gputest.Parallel(t, func(t *testing.T, dev *gpu.Device) {\n%s}) }\n", i, code)
		}
	}
	dir := Module(t, files)
	generateIn(t, dir, "recipes")
	MustGo(t, dir, "test", "-count=1", ".")
}
