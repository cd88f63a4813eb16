package command

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/internal/e2e"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

var usualKernels = []string{
	`op: map, type: [float32, float64], args: {a: T, x: "in []T", y: "inout []T"}, body: "y = a*x + y*%d"`,
	`op: map, type: [float32, float16], args: {x: "in []T", y: "out []T"}, body: "y = tanh(x*%d) * x"`,
	`op: map, args: {x: "in [][4]uint8", y: "out []int32"}, body: "for _, v := range x { y += int32(v) * %d }"`,
	`op: reduce, type: [float32, float64], args: {x: "in []T", y: "out T"}, body: "y = sum(x * x * %d)"`,
	`op: rows, sizes: {N: 768}, args: {x: "in [][N]float32", y: "out [][N]float32"}, body: "y = x * %d / sum(x)"`,
	`op: map, args: {at: "in []int32", x: "lookup []float32", y: "out []float32"}, body: "y = x[at] + %d"`,
	`op: scan, args: {x: "in []int32", y: "out []int32"}, body: "y = cumsum(x + %d)"`,
	`op: stencil, shape: [h, w], args: {h: int, w: int, x: "window [3][3]float32", y: "out []float32"}, body: "y = x[0][1] + x[2][1]*%d"`,
	`op: map, type: [int32, int64], args: {x: "inout []T"}, body: "x = min(x, %d)"`,
	`op: reduce, args: {x: "in []float32", y: "out int64"}, body: "y = int64(argmax(x + %d))"`,
}

// It counts processor time, which other tests do not add to.
func TestCheckingALargeRepositoryIsQuick(t *testing.T) {
	const cores, limit = 2, 3 * time.Second
	root, bin := t.TempDir(), t.TempDir()
	e2e.MustGo(t, "../../../..", "build", "-ldflags=-s", "-o", bin, "./cmd/kerngen")
	for i := range 50 {
		dir, spec := filepath.Join(root, fmt.Sprint("p", i)), "kernels:\n"
		for j, kernel := range usualKernels {
			spec += fmt.Sprintf("  - {name: k%d, "+kernel+"}\n", j, i+2)
		}
		gputest.Must(t, os.Mkdir(dir, 0o777))
		gputest.Must(t, os.WriteFile(filepath.Join(dir, "k.yaml"), []byte(spec), 0o666))
		gputest.Must(t, os.WriteFile(filepath.Join(dir, "k.go"), []byte("package p\n\n//go:generate kerngen generate k.yaml\n"), 0o666))
	}
	run := func(command string) time.Duration {
		cmd := exec.CommandContext(t.Context(), filepath.Join(bin, "kerngen"), command, "./...")
		cmd.Dir, cmd.Env = root, append(os.Environ(), fmt.Sprint("GOMAXPROCS=", cores))
		if out, err := cmd.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, out)
		}
		return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	run("generate")
	spent := run("check")
	if t.Logf("check took %v of processor time", spent); spent > cores*limit {
		t.Errorf("that is over %v on %d cores", limit, cores)
	}
}
