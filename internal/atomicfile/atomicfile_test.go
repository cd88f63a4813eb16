package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(path string) string {
	data, _ := os.ReadFile(path) // a missing file reads as empty
	return string(data)
}

func oldFile(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte("old"), 0o600))
	return path
}

func TestDataIsFlushedBeforeTheRenameAndTheFolderAfter(t *testing.T) {
	path := oldFile(t)
	var seen []string
	defer func(original func(*os.File) error) { flush = original }(flush)
	flush = func(file *os.File) error {
		seen = append(seen, filepath.Base(file.Name()), read(Draft(path)), read(path))
		return nil
	}
	must(t, Write(File{path, []byte("new")}))
	if want := []string{filepath.Base(Draft(path)), "new", "old", filepath.Base(filepath.Dir(path)), "", "new"}; !slices.Equal(seen, want) {
		t.Errorf("got %q, want %q", seen, want)
	}
}

func TestOneFailureReplacesNothing(t *testing.T) {
	path := oldFile(t)
	err := Write(File{path, []byte("new")}, File{filepath.Join(path+"s", "below"), nil})
	entries, _ := os.ReadDir(filepath.Dir(path))
	if !errors.Is(err, fs.ErrNotExist) || read(path) != "old" || len(entries) != 1 {
		t.Errorf("got %v, with %q in the file and %v in its folder", err, read(path), entries)
	}
}

func TestLinkAndPermissionsStay(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("links need a privilege there")
	}
	path, link := oldFile(t), filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink(path, link))
	must(t, Write(File{link, []byte("new")}))
	info, err := os.Stat(path)
	must(t, err)
	if read(path) != "new" || info.Mode().Perm() != 0o600 {
		t.Errorf("the link's target holds %q, with mode %v", read(path), info.Mode())
	}
}
