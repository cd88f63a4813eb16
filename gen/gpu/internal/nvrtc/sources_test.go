package nvrtc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

// A generated source compiles as it stands, with its default plan.
func TestGeneratedSourcesCompile(t *testing.T) {
	c := find(t)
	target, err := c.Target(90)
	if err != nil {
		t.Fatal(err)
	}
	repository := os.DirFS(filepath.Join("..", "..", "..", ".."))
	paths := slices.Concat(cudaSources(t, repository, "generated"), cudaSources(t, repository, "gen/testdata/suite"))
	if len(paths) == 0 {
		t.Skip("the repository's sources are not here")
	}
	for _, path := range paths {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			source, err := fs.ReadFile(repository, path)
			if err != nil {
				t.Fatal(err)
			}
			if _, err := c.Compile(string(source), target); err != nil {
				t.Error(err)
			}
		})
	}
}

func cudaSources(t *testing.T, repository fs.FS, folder string) (paths []string) {
	err := fs.WalkDir(repository, folder, func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".cu" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	return paths
}
