package nvrtc

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"
)

//go:embed include
var standInFiles embed.FS

// aliases lists, under a stand-in, the other headers that it serves as. For those under stddef.h, NVRTC has built in what device code can use.
var aliases = map[string]string{
	"stdint.h":   "cstdint",
	"inttypes.h": "cinttypes",
	"math.h":     "cmath",
	"float.h":    "cfloat",
	"limits.h":   "climits",
	"algorithm":  "utility",
	"cub.cuh":    "cub/cub.cuh",
	"stddef.h": "cstddef stdio.h cstdio stdlib.h cstdlib string.h cstring memory.h assert.h cassert stdbool.h time.h ctime " +
		"cuda.h cuda_runtime.h cuda_runtime_api.h device_launch_parameters.h device_functions.h vector_types.h vector_functions.h",
}

// standIns holds, by name, the standard headers that NVRTC lacks.
var standIns = sync.OnceValue(func() map[string]string {
	headers := map[string]string{}
	files, _ := standInFiles.ReadDir("include") // embedded, so it cannot fail
	for _, file := range files {
		text, _ := standInFiles.ReadFile("include/" + file.Name())
		headers[file.Name()] = string(text)
		for alias := range strings.FieldsSeq(aliases[file.Name()]) {
			headers[alias] = "#include <" + file.Name() + ">\n"
		}
	}
	return headers
})

// Headers identifies what a hand-written source can include, for a cache key.
func (c *Compiler) Headers() string {
	var text []byte
	for _, name := range slices.Sorted(maps.Keys(standIns())) {
		text = fmt.Appendln(text, name, standIns()[name])
	}
	for _, dir := range c.includes {
		if info, err := os.Stat(dir); err == nil { // an upgrade replaces files, which dates the folder
			text = fmt.Appendln(text, dir, info.ModTime().UnixNano())
		}
	}
	return fmt.Sprintf("%x", sha256.Sum256(text))
}
