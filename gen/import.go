package gen

import (
	"errors"
	"path/filepath"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/foreign/draft"
	"github.com/kerngen/kerngen/gen/internal/project"
)

// ImportOptions say what [Import] drafts a spec for.
type ImportOptions struct {
	Files   []string // their paths; OpenCL if the name ends in .cl, and else CUDA
	Include []string // folders of their headers
	Defines []string // macros, as NAME or NAME=VALUE, which the draft keeps under options
	Dir     string   // the folder that the spec is for; the default is the current one
}

// Import returns the YAML of a spec for the kernels that some files define. A
// comment marks each line that it had to guess. It writes nothing.
func Import(options ImportOptions) ([]byte, error) {
	if len(options.Files) == 0 {
		return nil, errors.New("there are no files to import")
	}
	path := filepath.Join(options.Dir, "draft.yaml")
	return draft.Spec(draft.Options{
		Files: options.Files, Include: options.Include, Defines: options.Defines, Path: path,
		Check: func(text []byte) diag.List { return project.Mistakes(path, text) },
	})
}
