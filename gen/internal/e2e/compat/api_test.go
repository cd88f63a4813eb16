package compat

import (
	"bytes"
	"flag"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/exp/apidiff"
	"golang.org/x/tools/go/gcexportdata"

	"github.com/kerngen/kerngen/gen/internal/gputest"
)

var record = flag.String("record", "", "write the API of today into this `folder`")

const module = "github.com/kerngen/kerngen/"

// Generated code imports launch, builtin and kerneltest.
var public = []string{"gen", "gen/gpu", "gen/gpu/launch", "gen/gpu/launch/builtin", "gen/kerneltest", "generated"}

func apiFile(release, pkg string) string {
	return filepath.Join(release, strings.ReplaceAll(pkg, "/", "-")+".api")
}

func load(t *testing.T, files *token.FileSet, pkg string) *types.Package {
	loaded, err := importer.ForCompiler(files, "gc", func(path string) (io.ReadCloser, error) {
		return os.Open(strings.TrimSpace(goTool(t, ".", "list", "-export", "-f={{.Export}}", path)))
	}).Import(module + pkg)
	gputest.Must(t, err)
	return loaded
}

func breaks(t *testing.T, release, recorded string, now *types.Package) (messages []string) {
	data, err := os.ReadFile(apiFile(release, recorded))
	gputest.Must(t, err)
	then, err := gcexportdata.Read(bytes.NewReader(data), token.NewFileSet(), map[string]*types.Package{}, module+recorded)
	gputest.Must(t, err)
	for _, change := range apidiff.Changes(then, now).Changes {
		if !change.Compatible {
			messages = append(messages, change.Message)
		}
	}
	return messages
}

func TestAPIOnlyGrows(t *testing.T) {
	for _, pkg := range public {
		now := load(t, token.NewFileSet(), pkg)
		if *record != "" {
			var data bytes.Buffer
			gputest.Must(t, gcexportdata.Write(&data, token.NewFileSet(), now)) // an empty set leaves this machine's paths out
			gputest.Must(t, os.WriteFile(apiFile(*record, pkg), data.Bytes(), 0o600))
		}
		for _, release := range releases(t) {
			for _, message := range breaks(t, release, pkg, now) {
				t.Errorf("%s, since %s: %s", pkg, filepath.Base(release), message)
			}
		}
	}
}

func TestRemovalIsABreak(t *testing.T) {
	if messages := breaks(t, releases(t)[0], "gen", types.NewPackage(module+"gen", "gen")); !strings.Contains(strings.Join(messages, "\n"), "Generate: removed") {
		t.Errorf("got %q", messages)
	}
}
