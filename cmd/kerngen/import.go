package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/internal/atomicfile"
)

var importCommand = command{
	name: "import", operands: "FILE... [-o SPEC] [-I DIR]... [-D NAME[=VALUE]]...",
	summary: "drafts a spec for the kernels in .cu and .cl files",
	example: "kerngen import cuda/*.cu -I cuda/include -o kernels.yaml",
	setUp: func(flags *pflag.FlagSet) action {
		spec := flags.StringP("output", "o", "", "the `SPEC` to write, which must be new (default: standard output)")
		include := flags.StringArrayP("include", "I", nil, "a `DIR` of headers")
		defines := flags.StringArrayP("define", "D", nil, "a macro that the build defines, as `NAME[=VALUE]`")
		return func(files []string, out *strings.Builder) error {
			if len(files) == 0 {
				return usagef("name at least one file")
			}
			text, err := gen.Import(gen.ImportOptions{Files: files, Include: *include, Defines: *defines, Dir: filepath.Dir(*spec)})
			if err != nil || *spec == "" {
				out.Write(text)
				return err
			}
			if _, err := os.Lstat(*spec); err == nil {
				return fmt.Errorf("%s is in the way, and import overwrites nothing; name a new file, or leave -o out to print the draft", *spec)
			}
			if err = atomicfile.Write(atomicfile.File{Path: *spec, Data: text}); errors.Is(err, fs.ErrNotExist) {
				return fmt.Errorf("-o: there is no folder %s", filepath.Dir(*spec))
			}
			return err
		}
	},
}
