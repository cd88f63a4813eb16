package nvrtc

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/kerngen/kerngen/gen/gpu/internal/dynlib"
)

// Find loads NVRTC. It prefers releases no newer than the driver's major
// version, whose binaries that driver can load; 0 means any.
func Find(driverMajor int) (*Compiler, error) {
	if dynlib.Unavailable != nil {
		return nil, dynlib.Unavailable
	}
	if path := os.Getenv("KERNGEN_NVRTC"); path != "" {
		c, err := load(path)
		if err != nil {
			return nil, fmt.Errorf("cannot load NVRTC from KERNGEN_NVRTC: %w", err)
		}
		return c, nil
	}
	for _, path := range candidates(driverMajor) {
		if c, err := load(path); err == nil {
			return c, nil
		}
	}
	return nil, errors.New("NVRTC 11.2 or later was not found, and is not part of the driver: " +
		"install the CUDA toolkit or cuda-nvrtc, or set KERNGEN_NVRTC to the library's path")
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

// searchPath starts with "", which leaves the search to the system's loader.
func searchPath() []string {
	folders := []string{"lib64", "lib"}
	if runtime.GOOS == "windows" {
		folders = []string{"bin", "bin/x64", "Library/bin", "Library/bin/x64"}
	}
	dirs := []string{""}
	for _, root := range toolkitRoots() {
		for _, folder := range folders {
			dirs = append(dirs, filepath.Join(root, folder))
		}
	}
	return dirs
}

func toolkitRoots() []string {
	roots := []string{os.Getenv("CUDA_PATH"), os.Getenv("CUDA_HOME"), os.Getenv("CONDA_PREFIX")}
	if runtime.GOOS != "windows" {
		roots = append(roots, "/usr/local/cuda")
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
