package project

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
	"github.com/kerngen/kerngen/internal/atomicfile"
	"github.com/kerngen/kerngen/internal/textfile"
)

//go:embed starter
var starter embed.FS

const modulePath = "github.com/kerngen/kerngen"

var (
	toolLine   = regexp.MustCompile(`(?m)^\s*(tool\s+)?` + regexp.QuoteMeta(modulePath) + `/cmd/kerngen\s*(//.*)?$`)
	moduleLine = regexp.MustCompile(`(?m)^\s*(\w+\s+)?` + regexp.QuoteMeta(modulePath) + `\s`)
)

// Init starts a package off. It returns the new files, and the shell commands that lead on.
func Init(dir string) (written, next []string, err error) {
	goMod, err := readGoMod(dir)
	if err != nil {
		return nil, nil, err
	}
	folder, err := outdir.Scan(dir, nil)
	if err != nil {
		return nil, nil, err
	}
	pkg, err := folder.Package("")
	if err != nil {
		return nil, nil, err
	}
	for _, name := range []string{"Saxpy", "Dot"} {
		if place, taken := folder.Declared(pkg)[name]; taken {
			return nil, nil, fmt.Errorf("%s: init needs the name %s; give it another folder", place, name)
		}
	}
	command := "kerngen"
	if toolLine.Match(goMod) {
		command = "go tool kerngen"
	} else if !moduleLine.Match(goMod) {
		next = append(next, "go mod edit -replace "+modulePath+"=PATH_OF_A_CLONE  # for the run time, which go.mod lacks")
	}
	written, err = writeStarter(dir, strings.NewReplacer("PACKAGE", pkg, "KERNGEN", command))
	return written, append(next, "go generate ./...", "go mod tidy", "go test ./..."), err
}

// readGoMod reads that of the module which holds a folder. The folder need not exist.
func readGoMod(dir string) ([]byte, error) {
	above, err := filepath.Abs(dir)
	for ; err == nil; above = filepath.Dir(above) {
		path := filepath.Join(above, "go.mod")
		if exists(path) {
			return os.ReadFile(path)
		}
		if above == filepath.Dir(above) {
			err = fmt.Errorf("%s is in no Go module; run go mod init first", dir)
		}
	}
	return nil, err
}

func writeStarter(dir string, fill *strings.Replacer) (written []string, err error) {
	var files []atomicfile.File
	for _, name := range []string{"kernels.yaml", "kernels.go", "kernels_example_test.go"} {
		path := filepath.Join(dir, name)
		if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
			return nil, fmt.Errorf("%s is in the way, and init overwrites nothing; give it another folder", path)
		}
		text, _ := starter.ReadFile("starter/" + name + ".txt") // it is embedded
		files, written = append(files, atomicfile.File{Path: path, Data: []byte(fill.Replace(textfile.Decode(text)))}), append(written, path)
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, diag.AtPath(dir, err)
	}
	return written, atomicfile.Write(files...)
}
