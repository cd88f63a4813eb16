package nvrtc

import (
	"bytes"
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

func find(t *testing.T) *Compiler {
	c, err := Find(0)
	if err != nil && os.Getenv("CI") != "" && dynlib.Unavailable == nil {
		t.Fatal(err)
	} else if err != nil {
		t.Skip(err)
	}
	return c
}

func TestCompile(t *testing.T) {
	source := driver.Program{Text: `extern "C" __global__ void run(int* y) { *y = 1; }`}
	c := find(t)
	if cubin, err := c.Compile(source, Target{Arch: 80}); err != nil || !bytes.HasPrefix(cubin.Image, []byte("\x7fELF")) {
		t.Errorf("got %.8q, %v; want a cubin", cubin.Image, err)
	}
	if ptx, err := c.Compile(source, Target{Arch: 80, PTX: true}); err != nil || !bytes.Contains(ptx.Image, []byte(".target sm_80")) || ptx.Image[len(ptx.Image)-1] != 0 {
		t.Errorf("got %q, %v; want terminated PTX", ptx.Image, err)
	}
	var refused *driver.CompileError
	if _, err := c.Compile(driver.Program{Text: "\nnonsense"}, Target{Arch: 80}); !errors.As(err, &refused) || !strings.Contains(refused.Log, "(2): error") {
		t.Errorf("got %v, want a CompileError about line 2", err)
	}
	source.Options = []string{"-dlto"}
	if _, err := c.Compile(source, Target{Arch: 80}); !errors.As(err, &refused) || !strings.Contains(refused.Log, "no code to load") {
		t.Errorf("got %v, want a CompileError about the options", err)
	}
}

func TestUmbrellaHeaders(t *testing.T) {
	c := find(t)
	if len(c.includes) == 0 && os.Getenv("CI") == "" {
		t.Skip("needs the toolkit's headers")
	}
	source := driver.Program{Entry: "total", Text: `
#include <cinttypes>
#include <cub/cub.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/device_vector.h>
__global__ void total(const uint64_t *x) {
    __shared__ cub::BlockReduce<uint64_t, 64>::TempStorage space;
    printf("%" PRIu64, cub::BlockReduce<uint64_t, 64>(space).Sum(x[threadIdx.x]));
}`}
	if result, err := c.Compile(source, Target{Arch: 80, PTX: true}); err != nil || !bytes.Contains(result.Image, []byte("shfl.sync")) {
		t.Errorf("got %v, want a kernel that shuffles", err)
	}
}

func TestHeadersFollowTheToolkit(t *testing.T) {
	c := &Compiler{includes: []string{t.TempDir()}}
	before := c.Headers()
	if c.Headers() != before || new(Compiler).Headers() == before {
		t.Error("the key should follow the toolkit's folders, and nothing else")
	}
	if err := os.Chtimes(c.includes[0], time.Time{}, time.Now().Add(time.Hour)); err != nil {
		t.Fatal(err)
	}
	if c.Headers() == before {
		t.Error("an upgraded toolkit has the same key")
	}
}

func TestTarget(t *testing.T) {
	c := &Compiler{major: 12, minor: 1, archs: []int32{75, 80, 90}}
	for arch, want := range map[int]Target{80: {Arch: 80}, 86: {Arch: 80, PTX: true}, 120: {Arch: 90, PTX: true}} {
		if got, err := c.Target(arch); got != want || err != nil {
			t.Errorf("sm_%d: got %v, %v; want %v", arch, got, err, want)
		}
	}
	if _, err := c.Target(61); err == nil || !strings.Contains(err.Error(), "NVRTC 12.1 supports nothing older than sm_75") {
		t.Errorf("got %v, want an error with both versions", err)
	}
}

func TestPrefersWhatTheDriverCanLoad(t *testing.T) {
	if paths := candidates(12); paths[0] != libraryName(12) || !strings.HasSuffix(paths[len(paths)-1], libraryName(13)) {
		t.Errorf("got %q, want release 12 first and 13 last", paths)
	}
}

func TestNamedLibraryHasNoFallback(t *testing.T) {
	t.Setenv("KERNGEN_NVRTC", t.TempDir()+"/missing")
	if c, err := Find(0); err == nil {
		t.Errorf("found %v", c)
	}
}

func TestLogHasTheErrorsBehindAReport(t *testing.T) {
	const source = `extern "C" __global__ void k(int *x) { __shared__ int s[16384]; s[x[0]] = 1; x[1] = s[x[2]]; }`
	_, err := find(t).Compile(driver.Program{Text: source}, Target{Arch: 75, Report: true})
	if refused := new(driver.CompileError); !errors.As(err, &refused) || !strings.Contains(refused.Log, "too much shared data") {
		t.Errorf("got %v, want the reason", err)
	}
}
