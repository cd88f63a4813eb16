package safety

import (
	"io/fs"
	"os"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

type files = map[string]string

var must, folderOf = gputest.Must, gputest.Folder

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
