package nvrtc

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/gpu/internal/ptx"
)

// A toolkit is a folder of CUDA's headers.
type toolkit struct {
	include string
	release int // 0 if it does not say
}

// chooseHeaders takes the headers of the compiler's own release or, failing that, the
// nearest of its major version. Those of another use built-ins that it lacks.
func (c *Compiler) chooseHeaders(library string) {
	found := toolkits(library)
	if len(found) == 0 {
		return
	}
	c.nearest = slices.MinFunc(found, func(a, b toolkit) int { return cmp.Compare(c.distance(a), c.distance(b)) })
	if c.nearest.release == 0 || c.nearest.release/1000 == int(c.major) {
		c.includes = []string{c.nearest.include, filepath.Join(c.nearest.include, "cccl")}
	}
}

// distance ranks the same release, then older and newer ones of that major version, then unknown ones, then the rest.
func (c *Compiler) distance(t toolkit) int {
	switch {
	case t.release == 0:
		return 2000
	case t.release/1000 != int(c.major):
		return 3000
	case t.release > c.Release():
		return 1000 + t.release - c.Release()
	}
	return c.Release() - t.release
}

// toolkits lists those that are installed, starting with the library's own.
func toolkits(library string) (found []toolkit) {
	dirs := []string{filepath.Dir(library)}
	if filepath.Base(library) == library {
		dirs = slices.DeleteFunc(filepath.SplitList(os.Getenv("LD_LIBRARY_PATH")), func(dir string) bool {
			_, err := os.Stat(filepath.Join(dir, library))
			return err != nil
		})
	}
	for i, dir := range dirs {
		dirs[i] = filepath.Dir(dir)
	}
	for _, root := range append(dirs, toolkitRoots()...) {
		for _, folder := range []string{"include", "targets/*/include", "Library/include"} {
			headers, _ := filepath.Glob(filepath.Join(root, folder, "cuda_fp16.h"))
			for _, header := range headers {
				found = append(found, toolkit{filepath.Dir(header), releaseOf(filepath.Dir(header))})
			}
		}
	}
	return found
}

var versionMacro = regexp.MustCompile(`#define\s+CUDA(?:RT)?_VERSION\s+(\d+)`)

func releaseOf(include string) (release int) {
	for _, name := range []string{"cuda_runtime_api.h", "cuda.h"} {
		text, _ := os.ReadFile(filepath.Join(include, name)) // a toolkit may have either
		if match := versionMacro.FindSubmatch(text); match != nil {
			release, _ = strconv.Atoi(string(match[1]))
			break
		}
	}
	return release
}

// blameHeaders names both releases in each error that their difference may explain.
func (c *Compiler) blameHeaders(log string) string {
	t := c.nearest
	if t.release == 0 || t.release == c.Release() {
		return log
	}
	lines := strings.Split(log, "\n")
	for i, line := range lines {
		if strings.Contains(line, "error") && (strings.Contains(line, "open source file") || strings.Contains(line, notFound) || strings.HasPrefix(line, t.include)) {
			lines[i] += fmt.Sprintf("; %v needs the headers of its own release, and those in %s are from %s", c, t.include, ptx.Describe(t.release))
		}
	}
	return strings.Join(lines, "\n")
}
