package nvrtc

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

// emptyMachine hides the machine's toolkits, and returns what stands for /usr.
func emptyMachine(t *testing.T) string {
	if _, err := exec.LookPath("cc"); dynlib.Unavailable != nil || err != nil && os.Getenv("CI") == "" {
		t.Skip("needs a C compiler, and to load libraries")
	}
	for _, name := range []string{"KERNGEN_NVRTC", "CUDA_PATH", "CUDA_HOME", "CONDA_PREFIX"} {
		t.Setenv(name, "")
	}
	prefix, loader := systemPrefix, loaderPath
	t.Cleanup(func() { systemPrefix, loaderPath = prefix, loader })
	systemPrefix, loaderPath = t.TempDir(), nil
	return systemPrefix
}

func installLibrary(t *testing.T, root string, major, minor int, archs string) {
	path := filepath.Join(root, "lib64", libraryName(major))
	put(t, path, "")
	out, err := exec.Command("cc", "-shared", "-fPIC", "-o", path, "testdata/nvrtc.c",
		fmt.Sprint("-DMAJOR=", major), fmt.Sprint("-DMINOR=", minor), "-DARCHS="+archs).CombinedOutput()
	if err != nil {
		t.Fatalf("cc: %v\n%s", err, out)
	}
}

func installHeaders(t *testing.T, root string, release int) string {
	put(t, filepath.Join(root, "include/cuda_fp16.h"), "")
	put(t, filepath.Join(root, "include/cuda_runtime_api.h"), fmt.Sprintf("#define CUDART_VERSION  %d\n", release))
	return filepath.Join(root, "include")
}

func put(t *testing.T, path, text string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestChoiceFollowsTheGPUAndTheDriver(t *testing.T) {
	usr := emptyMachine(t)
	installLibrary(t, usr+"/local/cuda", 13, 1, "75,90,100")
	installLibrary(t, usr+"/local/cuda-12.8", 12, 8, "50,70,75,90,101")
	for _, c := range []struct {
		arch, driver int
		want         string
	}{
		{90, 13000, "NVRTC 13.1 {90 false"},
		{70, 13000, "NVRTC 12.8 {70 false"},
		{90, 12000, "NVRTC 12.8 {90 false"},
		{101, 13010, "NVRTC 12.8 {101 false"},
		{120, 13010, "NVRTC 13.1 {100 true"},
		{120, 13000, "NVRTC 12.8 {101 true"},
		{120, 12040, "NVRTC 12.8 has only PTX for sm_120, which a driver for CUDA 12.4 cannot load"},
		{90, 11080, "a driver for CUDA 11.8 cannot load code from NVRTC 12.8"},
		{35, 13000, "NVRTC 12.8 supports nothing older than sm_50"},
	} {
		if got := fmt.Sprintln(ForDevice(c.arch, c.driver)); !strings.Contains(got, c.want) {
			t.Errorf("sm_%d under %d: got %s, want %s", c.arch, c.driver, got, c.want)
		}
	}
	if c, err := Find(70); err != nil || c.Release() != 12080 {
		t.Errorf("got %v, %v for sm_70 with no device; want 12.8", c, err)
	}
}

func TestHeadersMatchTheRelease(t *testing.T) {
	usr := emptyMachine(t)
	installLibrary(t, usr+"/local/cuda", 12, 4, "90")
	uses := func(want string) *Compiler {
		t.Helper()
		c, err := Find(0)
		if err != nil {
			t.Fatal(err)
		}
		if got := append(c.includes, "")[0]; got != want {
			t.Errorf("the headers are %q, want %q", got, want)
		}
		return c
	}
	other := installHeaders(t, usr+"/local/cuda", 13000)
	_, err := uses("").Compile(driver.Program{Entry: "k"}, Target{Arch: 90})
	if want := "NVRTC 12.4 needs the headers of its own release, and those in " + other + " are from CUDA 13.0"; !strings.Contains(fmt.Sprint(err), want) {
		t.Errorf("got %v, want %q", err, want)
	}
	uses(installHeaders(t, usr+"/local/cuda-12.9", 12090))
	uses(installHeaders(t, usr+"/local/cuda-12.1", 12010))
	uses(installHeaders(t, usr, 12040)) // as on Debian
}
