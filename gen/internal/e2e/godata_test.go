package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// TestGoData generates the kernels of testdata/godata and runs their tests.
func TestGoData(t *testing.T) {
	if testing.Short() {
		t.Skip("builds every kernel for every device")
	}
	t.Parallel()
	DependOnSources(t, "../../..")
	dir := filepath.Join("testdata", "godata")
	MustGo(t, dir, "generate")
	MustGo(t, dir, "vet", "./...")
	MustGo(t, dir, "test", "-count=1", ".")

	// Without a GPU nothing runs the CUDA code. The tests of package nvrtc compile that of the other specs.
	t.Run("nvrtc", func(t *testing.T) {
		gputest.Need(t, launch.Target{Arch: 90}.Check())
		output, err := gen.Generate(gen.Options{Paths: []string{filepath.Join(dir, "crypto.yaml"), filepath.Join(dir, "push.yaml")}, Dir: dir})
		gputest.Must(t, err)
		_, err = output.Build(t.Context(), gen.BuildOptions{Targets: []string{"cuda"}, Archs: []int{90}, PTX: true})
		gputest.Must(t, err)
		var all strings.Builder
		for _, file := range output.Files() {
			if strings.Contains(file.Name, "ptx") {
				all.Write(file.Data)
			}
		}
		for _, instruction := range []string{"mul.hi.u64", "addc.cc.u64", "subc.cc.u64"} {
			if !strings.Contains(all.String(), instruction) {
				t.Errorf("the PTX has no %s", instruction)
			}
		}
	})
}
