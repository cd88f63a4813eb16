package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// Go runs the go command in a folder, and returns what it printed.
func Go(t *testing.T, dir string, args ...string) (string, error) {
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = dir
	out, err := command.CombinedOutput()
	return string(out), err
}

// MustGo is like Go, but ends the test if the command fails.
func MustGo(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, err := Go(t, dir, args...)
	if err != nil {
		t.Fatalf("go %s: %v\n%s", args[0], err, out)
	}
	return out
}

// Module writes files into a temporary module, which can import this one and its package gputest.
func Module(t *testing.T, files map[string]string) (dir string) {
	root := filepath.Dir(strings.TrimSpace(MustGo(t, ".", "env", "GOMOD")))
	DependOnSources(t, root)
	files["go.mod"] = "module github.com/kerngen/kerngen/gen/scratch\n\ngo 1.25.0\n"
	files["go.work"] = fmt.Sprintf("go 1.25.0\n\nuse (\n.\n%q\n)\n", root)
	return gputest.Folder(t, files)
}

// DependOnSources touches what only child processes read, so that go test does
// not reuse a result after a change there.
func DependOnSources(t *testing.T, root string) {
	for _, dir := range []string{"gen", "cmd", "templates"} {
		gputest.Must(t, filepath.WalkDir(filepath.Join(root, dir), func(path string, _ fs.DirEntry, err error) error {
			if err == nil && !strings.Contains(path, "_gen.") && !strings.HasSuffix(path, "_gen_test.go") {
				_, err = os.Stat(path)
			}
			return err
		}))
	}
}
