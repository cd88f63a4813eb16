package main

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"
	"strings"
)

var versionCommand = command{
	name:    "version",
	summary: "prints its version, and that of the Go that built it",
	example: "kerngen version",
	setUp: printing(func(out *strings.Builder) {
		info, _ := debug.ReadBuildInfo()
		fmt.Fprintf(out, "kerngen %s %s %s/%s\n", version(info), runtime.Version(), runtime.GOOS, runtime.GOARCH)
	}),
}

// version is what the go command recorded. Under a replace, the required version says nothing of the code.
func version(info *debug.BuildInfo) string {
	if info == nil {
		return "(devel)"
	}
	return cmp.Or(cmp.Or(info.Main.Replace, &info.Main).Version, "(devel)")
}
