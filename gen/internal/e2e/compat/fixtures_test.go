package compat

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

func releases(t *testing.T) []string {
	paths, err := filepath.Glob(filepath.Join("testdata", "v*"))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no release is recorded: %v", err)
	}
	return paths
}

func goTool(t *testing.T, dir string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir, command.Stderr = dir, &stderr
	out, err := command.Output()
	if err != nil {
		t.Fatalf("go %s: %v\n%s%s", args[0], err, out, &stderr)
	}
	return string(out)
}

func TestOldCodeSaysToGenerateAgain(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "build", "./testdata/v0.1.0").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "thisFileIsOutOfDateRunKerngenGenerate") {
		t.Errorf("go build: %v\n%s", err, out)
	}
}

func TestOldSpecsKeepTheirMeaning(t *testing.T) {
	root, err := filepath.Abs("../../../..")
	gputest.Must(t, err)
	t.Setenv("KERNGEN_DEVICE", "go")
	for _, release := range releases(t) {
		dir := t.TempDir()
		gputest.Must(t, os.CopyFS(dir, os.DirFS(release)))
		output, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir})
		gputest.Must(t, err)
		gputest.Must(t, output.Write())
		gputest.Must(t, os.WriteFile(filepath.Join(dir, "go.mod"), []byte("module fixture\n\ngo 1.25.0\n"), 0o600))
		gputest.Must(t, os.WriteFile(filepath.Join(dir, "go.work"), fmt.Appendf(nil, "go 1.25.0\n\nuse (\n.\n%q\n)\n", root), 0o600))
		goTool(t, dir, "test", "-count=1", "-skip=PTXKeys", ".") // new code has new keys

		_, err = gen.Generate(gen.Options{Paths: []string{filepath.Join(dir, "specs")}, Dir: t.TempDir()})
		gputest.Must(t, err)
	}
}
