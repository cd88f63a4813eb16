package command

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
	"github.com/kerngen/kerngen/gen/internal/e2e"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

// TestCommand gives scripts the repository as $REPO, and a go command that shares this one's caches.
func TestCommand(t *testing.T) {
	repository, err := filepath.Abs("../../../..")
	gputest.Must(t, err)
	e2e.DependOnSources(t, repository)
	bin := t.TempDir()
	e2e.MustGo(t, repository, "build", "-ldflags=-s", "-o", bin, "./cmd/kerngen")
	builds, modules, _ := strings.Cut(strings.TrimSpace(e2e.MustGo(t, ".", "env", "GOCACHE", "GOMODCACHE")), "\n")
	params := testscript.Params{
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "REPO="+repository, "GOCACHE="+builds, "GOMODCACHE="+modules,
				"GOPROXY=off", "GOSUMDB=off", "GOWORK=off", "GOTOOLCHAIN=local",
				"KERNGEN_CACHE=off", "KERNGEN_ERRORS=short", "POCL_CACHE_DIR="+filepath.Join(env.WorkDir, ".pocl"))
			env.Setenv("PATH", bin+string(filepath.ListSeparator)+env.Getenv("PATH"))
			for _, name := range []string{"LD_LIBRARY_PATH", "OCL_ICD_VENDORS", "KERNGEN_NVRTC", "CGO_ENABLED", "GOFLAGS"} {
				if value, ok := os.LookupEnv(name); ok {
					env.Setenv(name, value)
				}
			}
			return nil
		},
		Condition: func(name string) (bool, error) {
			return name == "opencl" && expectOpenCL() || name == "nvrtc" && expectNVRTC(), nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"age": age, "aged": aged, "replace": replace, "holds": holds, "hidego": hideGo, "status": status,
			"module": module, "block": block, "same": same,
		},
	}
	for _, dir := range []string{"errors", "scripts"} {
		params.Dir = filepath.Join("testdata", dir)
		t.Run(dir, func(t *testing.T) { testscript.Run(t, params) })
	}
}

func expectNVRTC() bool { return os.Getenv("CI") != "" || launch.Target{Arch: 75}.Check() == nil }

func expectOpenCL() bool {
	return os.Getenv("CI") != "" || slices.ContainsFunc(gpu.Devices(), func(info gpu.DeviceInfo) bool {
		return info.Err == nil && strings.HasPrefix(info.ID, "opencl")
	})
}
