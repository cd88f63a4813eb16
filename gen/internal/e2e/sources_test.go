package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// TestSources generates the kernels of testdata/sources and runs their tests.
func TestSources(t *testing.T) {
	if testing.Short() {
		t.Skip("builds every kernel for every device")
	}
	t.Parallel()
	DependOnSources(t, "../../..")
	dir := filepath.Join("testdata", "sources")
	inCI, noNVRTC := os.Getenv("CI") != "", launch.Target{Arch: 75}.Check()
	if noNVRTC != nil && !inCI {
		MustGo(t, dir, "generate", "-skip=--ptx")
	} else {
		MustGo(t, dir, "generate")
	}
	MustGo(t, dir, "vet", ".")
	MustGo(t, dir, "test", "-count=1", ".")

	// Without a GPU nothing runs the CUDA code, so it is at least compiled and held against its specs.
	t.Run("nvrtc", func(t *testing.T) {
		if noNVRTC != nil && !inCI {
			t.Skip(noNVRTC)
		}
		output, err := gen.Generate(gen.Options{Paths: []string{filepath.Join(dir, "both.yaml"), filepath.Join(dir, "cuda.yaml")}, Dir: dir})
		gputest.Must(t, err)
		_, err = output.Build(t.Context(), gen.BuildOptions{Targets: []string{"cuda"}})
		if err != nil && !inCI && strings.Contains(err.Error(), `cannot open source file "cuda_`) {
			t.Skip("needs the toolkit's headers")
		}
		gputest.Must(t, err)
	})
}
