package main

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/kerngen/kerngen/gen/gpu"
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
				"KERNGEN_CACHE=off", "POCL_CACHE_DIR="+filepath.Join(env.WorkDir, ".pocl"))
			for _, name := range []string{"LD_LIBRARY_PATH", "OCL_ICD_VENDORS", "KERNGEN_NVRTC"} {
				if value, ok := os.LookupEnv(name); ok {
					env.Setenv(name, value)
				}
			}
			return nil
		},
		Condition: func(name string) (bool, error) { return name == "opencl" && expectOpenCL(), nil },
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"age": age, "aged": aged, "replace": replace, "holds": holds, "hidego": hideGo, "status": status,
		},
	}
}

func expectOpenCL() bool {
	return os.Getenv("CI") != "" || slices.ContainsFunc(gpu.Devices(), func(info gpu.DeviceInfo) bool {
		return info.Err == nil && strings.HasPrefix(info.ID, "opencl")
	})
}

// status N COMMAND... runs a command and checks its exit status.
func status(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	var exit *exec.ExitError
	if err := ts.Exec(args[1], args[2:]...); errors.As(err, &exit) {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

var longAgo = time.Date(2001, 1, 1, 0, 0, 0, 0, time.UTC)

// age FILE... backdates files.
func age(ts *testscript.TestScript, _ bool, files []string) {
	for _, file := range files {
		ts.Check(os.Chtimes(ts.MkAbs(file), longAgo, longAgo))
	}
}

// aged FILE... checks that files have not been written since age.
func aged(ts *testscript.TestScript, negated bool, files []string) {
	for _, file := range files {
		info, err := os.Stat(ts.MkAbs(file))
		ts.Check(err)
		if info.ModTime().Equal(longAgo) == negated {
			ts.Fatalf("%s was last written at %v", file, info.ModTime())
		}
	}
}

// replace FILE OLD NEW edits a file; \r and \n stand for themselves.
func replace(ts *testscript.TestScript, _ bool, args []string) {
	unescape := strings.NewReplacer(`\r`, "\r", `\n`, "\n").Replace
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, unescape(args[1])) {
		ts.Fatalf("%s has no %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, unescape(args[1]), unescape(args[2]))), 0o666))
}

// holds DIR NAME... checks that a folder has these entries and no others.
func holds(ts *testscript.TestScript, _ bool, args []string) {
	entries, err := os.ReadDir(ts.MkAbs(args[0]))
	ts.Check(err)
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	if !slices.Equal(names, slices.Sorted(slices.Values(args[1:]))) {
		ts.Fatalf("%s holds %q", args[0], names)
	}
}

// hidego takes the go command off PATH. The rest stays, as PoCL runs the system's linker.
func hideGo(ts *testscript.TestScript, _ bool, _ []string) {
	dirs := slices.DeleteFunc(filepath.SplitList(ts.Getenv("PATH")), func(dir string) bool {
		_, err := exec.LookPath(filepath.Join(dir, "go"))
		return err == nil
	})
	ts.Setenv("PATH", strings.Join(dirs, string(filepath.ListSeparator)))
}
