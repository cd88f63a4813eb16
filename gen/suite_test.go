package gen_test

import (
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/kerngen/kerngen/gen"
)

// TestSuite generates the kernels of testdata/suite and runs their tests.
func TestSuite(t *testing.T) {
	if testing.Short() {
		t.Skip("builds every kernel for every device")
	}
	dir, err := filepath.Abs(filepath.Join("testdata", "suite"))
	if err != nil {
		t.Fatal(err)
	}
	output, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir})
	if err != nil {
		t.Fatal(err)
	}
	if err := output.Write(); err != nil {
		t.Fatal(err)
	}
	for name, args := range map[string][]string{
		"vet":   {"vet", dir},
		"test":  {"test", "-count=1", dir},
		"nvrtc": {"test", "-count=1", "-run=TestGeneratedSourcesCompile", "./gpu/internal/nvrtc", "-args", "-generated=" + dir},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			goTool(t, args...)
		})
	}
}

func goTool(t *testing.T, args ...string) {
	t.Helper()
	if out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
		t.Errorf("go %s: %v\n%s", args[0], err, out)
	}
}
