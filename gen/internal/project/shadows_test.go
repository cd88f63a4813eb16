package project

import (
	"path/filepath"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/gputest"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
)

// The library has every operation, so this covers all templates of twins.
func TestTwinsCallNeitherMinNorMax(t *testing.T) {
	paths, err := filepath.Glob("../../../generated/*_gen.go")
	if err != nil || paths == nil {
		t.Fatal("the library is missing:", err)
	}
	for _, path := range paths {
		data := []byte(gputest.Read(t, path))
		gputest.Must(t, avoidShadows([]outdir.File{{Name: path, Data: data}}, map[string]diag.Pos{"min": {}, "max": {}}))
	}
}
