package gen

import (
	"cmp"
	"errors"

	"github.com/kerngen/kerngen/gen/internal/foreign/draft"
)

// ImportOptions say what [Import] drafts a spec for.
type ImportOptions struct {
	Files   []string // their paths; OpenCL if the name ends in .cl, and else CUDA
	Include []string // folders of their headers
	Dir     string   // the folder that the spec is for; the default is the current one
}

// Import returns the YAML of a spec for the kernels that some files define. A
// comment marks each line that it had to guess. It writes nothing.
func Import(options ImportOptions) ([]byte, error) {
	if len(options.Files) == 0 {
		return nil, errors.New("there are no files to import")
	}
	return draft.Spec(options.Files, options.Include, cmp.Or(options.Dir, "."))
}
