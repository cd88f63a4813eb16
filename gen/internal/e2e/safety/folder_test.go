package safety

import (
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strings"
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

func TestSpecsShareTheirPackagesSyntax(t *testing.T) {
	allocated := func(specs int) uint64 {
		files := map[string]string{
			"go.mod":   "module k\n\ngo 1.25\n",
			"twice.go": "package k\n\nfunc twice(x int32) int32 { return 2 * x }\n",
			"host.go":  "package k\n\nfunc host(x int) {\n" + strings.Repeat("\tx = (x + 1) * (x - 1)\n", 100_000) + "}\n",
		}
		for i := range specs {
			files[fmt.Sprint("k", i, ".yaml")] = fmt.Sprintf("go: [twice.go]\nkernels: [{name: k%d, op: map, args: {x: \"inout []int32\"}, body: x = twice(x)}]\n", i)
		}
		dir := gputest.Folder(t, files)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir})
		gputest.Must(t, err)
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if one, ten := allocated(1), allocated(10); ten > 2*one {
		t.Errorf("one spec takes %d bytes, and ten take %d", one, ten)
	}
}
