package nvrtc

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

// A generated source has default constants, so choosing the plan is enough.
var planPattern = regexp.MustCompile(`KG_PLAN == (\d+)`)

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
			preambles := map[string]bool{}
			for _, match := range planPattern.FindAllSubmatch(source, -1) {
				preambles["#define KG_PLAN "+string(match[1])+"\n#line 1\n"] = true
			}
			if len(preambles) == 0 {
				preambles[""] = true
			}
			for preamble := range preambles {
				if _, err := c.Compile(preamble+string(source), target); err != nil {
					t.Errorf("%s%v", preamble, err)
				}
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
