package nvrtc

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
	"github.com/kerngen/kerngen/gen/gpu/internal/ptx"
)

// Find returns the first NVRTC that knows a compute capability; 0 means any.
func Find(arch int) (*Compiler, error) {
	var reasons []string
	for c, err := range installed(0) {
		if err != nil {
			return nil, err
		}
		if arch == 0 || slices.Contains(c.archs, int32(arch)) {
			return c, nil
		}
		reasons = append(reasons, fmt.Sprintf("%v does not know sm_%d; it knows %v", c, arch, c.archs))
	}
	return nil, &MisfitError{reasons}
}

// ForDevice returns the first NVRTC that makes a cubin which a device and its
// driver can load or, failing that, the first whose PTX they can.
func ForDevice(arch, driverRelease int) (best *Compiler, bestTarget Target, err error) {
	var reasons []string
	for c, err := range installed(driverRelease / 1000) {
		if err != nil {
			return nil, Target{}, err
		}
		switch target, err := c.targetUnder(arch, driverRelease); {
		case err != nil:
			reasons = append(reasons, err.Error())
		case !target.PTX:
			return c, target, nil
		case best == nil:
			best, bestTarget = c, target
		}
	}
	if best == nil {
		return nil, Target{}, &MisfitError{reasons}
	}
	return best, bestTarget, nil
}

// A MisfitError says why none of the NVRTCs that were found will do.
type MisfitError struct{ reasons []string }

func (e *MisfitError) Error() string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(e.reasons))), "; ")
}

// targetUnder follows NVIDIA's rule: a driver takes cubins up to its own major
// version, and PTX only up to its own release.
func (c *Compiler) targetUnder(arch, driverRelease int) (Target, error) {
	target, err := c.Target(arch)
	switch {
	case int(c.major) > driverRelease/1000:
		err = fmt.Errorf("a driver for %s cannot load code from %v: update the driver, or set KERNGEN_NVRTC to an NVRTC %d",
			ptx.Describe(driverRelease), c, driverRelease/1000)
	case target.PTX && c.Release() > driverRelease:
		err = fmt.Errorf("%v has only PTX for sm_%d, which a driver for %s cannot load: update the driver",
			c, arch, ptx.Describe(driverRelease))
	}
	return target, err
}

// installed yields each NVRTC, or else one error. They are large, so each is loaded only when
// it is reached, and those newer than a driver's major version come last.
func installed(driverMajor int) iter.Seq2[*Compiler, error] {
	return func(yield func(*Compiler, error) bool) {
		if dynlib.Unavailable != nil {
			yield(nil, dynlib.Unavailable)
			return
		}
		if path := os.Getenv("KERNGEN_NVRTC"); path != "" {
			c, err := load(path)
			if err != nil {
				err = fmt.Errorf("cannot load NVRTC from KERNGEN_NVRTC: %w", err)
			}
			yield(c, err)
			return
		}
		found := false
		for _, path := range candidates(driverMajor) {
			if c, err := load(path); err == nil {
				if found = true; !yield(c, nil) {
					return
				}
			}
		}
		if !found {
			yield(nil, errors.New("NVRTC 11.2 or later was not found, and is not part of the driver: "+
				"install the CUDA toolkit or cuda-nvrtc, or set KERNGEN_NVRTC to the library's path"))
		}
	}
}

func candidates(driverMajor int) []string {
	var suited, tooNew []string
	for _, dir := range searchPath() {
		for _, major := range []int{13, 12, 11} {
			path := filepath.Join(dir, libraryName(major))
			if driverMajor == 0 || major <= driverMajor {
				suited = append(suited, path)
			} else {
				tooNew = append(tooNew, path)
			}
		}
	}
	return slices.Concat(suited, tooNew)
}

// loaderPath has the folder "", which leaves the search to the system's loader.
var loaderPath = []string{""}

func searchPath() []string {
	folders := []string{"lib64", "lib"}
	if runtime.GOOS == "windows" {
		folders = []string{"bin", "bin/x64", "Library/bin", "Library/bin/x64"}
	}
	dirs := slices.Clone(loaderPath)
	for _, root := range toolkitRoots() {
		for _, folder := range folders {
			dirs = append(dirs, filepath.Join(root, folder))
		}
	}
	return dirs
}

// systemPrefix is where Linux keeps toolkits: NVIDIA's packages under local, and Debian's in the prefix itself.
var systemPrefix = "/usr"

func toolkitRoots() []string {
	roots := []string{os.Getenv("CUDA_PATH"), os.Getenv("CUDA_HOME"), os.Getenv("CONDA_PREFIX")}
	if runtime.GOOS != "windows" {
		standard := filepath.Join(systemPrefix, "local", "cuda")
		others, _ := filepath.Glob(standard + "-*") // the pattern is well formed
		slices.Reverse(others)
		roots = slices.Concat(roots, []string{standard}, others, []string{systemPrefix})
	}
	return slices.DeleteFunc(roots, func(root string) bool { return root == "" })
}

func libraryName(major int) string {
	switch windows := runtime.GOOS == "windows"; {
	case windows && major == 11:
		return "nvrtc64_112_0.dll"
	case windows:
		return fmt.Sprintf("nvrtc64_%d0_0.dll", major)
	case major == 11:
		return "libnvrtc.so.11.2"
	}
	return fmt.Sprintf("libnvrtc.so.%d", major)
}

// preloadBuiltins loads the library that NVRTC opens by bare name when it first
// compiles, which fails if their folder is not on the loader's path.
func (c *Compiler) preloadBuiltins(path string) {
	name := fmt.Sprintf("libnvrtc-builtins.so.%d.%d", c.major, c.minor)
	if runtime.GOOS == "windows" {
		name = fmt.Sprintf("nvrtc-builtins64_%d%d.dll", c.major, c.minor)
	}
	names := []string{filepath.Join(filepath.Dir(path), name)}
	if target, err := filepath.EvalSymlinks(path); err == nil && filepath.Base(path) != path {
		names = append(names, filepath.Join(filepath.Dir(target), name))
	}
	_, _ = dynlib.Open(names...) // NVRTC may yet find it, and its log says so if not
}
