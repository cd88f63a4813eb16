package safety

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/kerngen/kerngen/gen"
)

type files = map[string]string

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folderOf(t *testing.T, contents files) string {
	dir := t.TempDir()
	for name, text := range contents {
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

// contentsOf reads every file at or below dir.
func contentsOf(t *testing.T, dir string) files {
	contents, root := files{}, os.DirFS(dir)
	must(t, fs.WalkDir(root, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, path)
		contents[path] = string(data)
		return err
	}))
	return contents
}

func generate(dir string) error {
	output, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir, Package: "kernels"})
	if err != nil {
		return err
	}
	return output.Write()
}
