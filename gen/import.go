package gen

import (
	"cmp"
	"errors"

	"github.com/kerngen/kerngen/gen/internal/draft"
)

// ImportOptions say what to draft a spec for.
type ImportOptions struct {
	Files   []string // OpenCL if the name ends in .cl, and else CUDA
	Include []string // folders of their headers
	Dir     string   // the folder that the spec is for; the default is the current one
}

// Import drafts a spec for the kernels that some files define. A comment marks
// each line that it had to guess.
func Import(options ImportOptions) ([]byte, error) {
	if len(options.Files) == 0 {
		return nil, errors.New("there are no files to import")
	}
	text, err := draft.Spec(options.Files, options.Include, cmp.Or(options.Dir, "."))
	if err != nil {
		return nil, err
	}
	return []byte(text), nil
}
