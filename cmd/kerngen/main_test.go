package main

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/gpu/launch"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func TestMain(m *testing.M) { testscript.Main(m, map[string]func(){"kerngen": main}) }

func TestScripts(t *testing.T) { testscript.Run(t, params(t, "testdata/scripts")) }

func TestErrors(t *testing.T) { testscript.Run(t, params(t, "testdata/errors")) }

// params give scripts the repository as $REPO, and a go command that shares this one's caches.
func params(t *testing.T, dir string) testscript.Params {
	repository, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	caches, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatal(err)
	}
	builds, modules, _ := strings.Cut(strings.TrimSpace(string(caches)), "\n")
	return testscript.Params{
		Dir: dir, UpdateScripts: *update, RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, "REPO="+repository, "GOCACHE="+builds, "GOMODCACHE="+modules,
				"GOPROXY=off", "GOSUMDB=off", "GOWORK=off", "GOTOOLCHAIN=local",
				"KERNGEN_CACHE=off", "KERNGEN_ERRORS=short", "POCL_CACHE_DIR="+filepath.Join(env.WorkDir, ".pocl"))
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
}

func expectNVRTC() bool { return os.Getenv("CI") != "" || launch.Target{Arch: 75}.Check() == nil }

func expectOpenCL() bool {
	return os.Getenv("CI") != "" || slices.ContainsFunc(gpu.Devices(), func(info gpu.DeviceInfo) bool {
		return info.Err == nil && strings.HasPrefix(info.ID, "opencl")
	})
}
