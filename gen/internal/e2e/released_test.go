package e2e

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// The specs and the tuning file in testdata/released are as users of the last release have them. Do not edit them.
func TestReleasedFilesKeepTheirMeaning(t *testing.T) {
	t.Parallel()
	dir := Module(t, map[string]string{})
	gputest.Must(t, os.CopyFS(dir, os.DirFS("testdata/released")))
	generateIn(t, dir, "fixture")
	lines := 0
	for _, file := range generateIn(t, filepath.Join(dir, "specs"), "library").Files() {
		lines += bytes.Count(file.Data, []byte("\n"))
	}
	if lines > 40_000 {
		t.Errorf("the released library's specs give %d lines, which users would have to commit", lines)
	}
	MustGo(t, dir, "test", "-count=1", "./...")
}

// testdata/outdated.go.txt is a wrapper that the last release wrote. The first error must be the one that helps.
func TestReleasedCodeSaysToGenerateAgain(t *testing.T) {
	t.Parallel()
	wrapper := gputest.Read(t, "testdata/outdated.go.txt")
	out, err := Go(t, Module(t, map[string]string{"k_gen.go": wrapper, "total_gen.cu": "", "total_gen.cl": ""}), "build")
	_, complaints, _ := strings.Cut(out, "k_gen.go:")
	if first, _, _ := strings.Cut(complaints, "\n"); err == nil || !strings.Contains(first, "OutOfDateRunKerngenGenerate") {
		t.Errorf("got %v:\n%s", err, out)
	}
}

func generateIn(t *testing.T, dir, pkg string) *gen.Output {
	t.Helper()
	output, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir, Package: pkg})
	gputest.Must(t, err)
	gputest.Must(t, output.Write())
	return output
}

// The names that the docs show must stay, so this must compile.
var _ = []any{
	gen.Generate, gen.Run, gen.Bench, gen.Tune, gen.Import, gen.Init, gen.Schema,
	gen.Options{Paths: nil, Dir: "", Package: ""}, gen.BuildOptions{Targets: nil, Archs: nil, PTX: true},
	gen.RunOptions{Spec: "", Kernel: "", Type: "", Device: "", Inputs: nil, Items: 0, Verify: true},
	gen.Workload{Spec: "", Kernel: "", Type: "", Device: "", Inputs: nil, Items: 0},
	gen.BenchOptions{Workload: gen.Workload{}, Sweep: true}, gen.TuneOptions{Workload: gen.Workload{}, Budget: 0, Progress: nil},
	gen.ImportOptions{Files: nil, Include: nil, Dir: ""}, gen.InitOptions{Dir: ""},
	(*gen.Output).Files, (*gen.Output).Write, (*gen.Output).Check, (*gen.Output).Build, gen.Values.Len, gen.Values.Text,

	gpu.Open, gpu.Devices, gpu.Time, gpu.Record, gpu.WithCUDA, gpu.WrapCUDA[int8], gpu.NewBatch[int8], gpu.Queue.Sync,
	gpu.Alloc[gpu.Float16], gpu.Upload[gpu.BFloat16], gpu.Fill[bool], gpu.Copy[int8], gpu.ToFloat16, gpu.ToBFloat16,
	gpu.AllocHost[int8], gpu.CopyToDevice[int8], gpu.CopyToHost[int8],
	gpu.ErrArgument, gpu.ErrFault, gpu.ErrOutOfMemory, gpu.ErrNoDevice, gpu.ErrUnsupported, gpu.BuildError{},
	(*gpu.Device).Info, (*gpu.Device).Close, (*gpu.Device).NewStream, (*gpu.Device).ReleaseMemory,
	(*gpu.Device).SetScratchLimit, (*gpu.Device).SetStackLimit, (*gpu.Device).SetHeapLimit, (*gpu.Stream).Close,
	(*buffer).Len, (*buffer).Slice, (*buffer).Read, (*buffer).Write, (*buffer).Download, (*buffer).Free, (*buffer).CUDAPointer,
	(*hostBuffer).Data, (*hostBuffer).Len, (*hostBuffer).Slice, (*hostBuffer).Clear, (*hostBuffer).Free,
	(*gpu.Batch[int8]).Len, (*gpu.Batch[int8]).Free, (*gpu.Sequence).Replay, (*gpu.Sequence).Free,
}

type (
	buffer     = gpu.Buffer[float32]
	hostBuffer = gpu.HostBuffer[float32]
)
