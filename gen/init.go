package gen

import (
	"cmp"

	"github.com/kerngen/kerngen/gen/internal/project"
)

// InitOptions say where [Init] writes.
type InitOptions struct {
	// Dir is a folder within a module, and need not exist. The default is the current one.
	Dir string
}

// An InitReport is what [Init] did.
type InitReport struct {
	Written []string // the paths of the new files
	Next    []string // the shell commands that lead on to passing tests
}

// Init starts a package off with a commented spec, a go:generate line and an
// example. If a file or a name is in the way, it writes nothing.
func Init(options InitOptions) (*InitReport, error) {
	written, next, err := project.Init(cmp.Or(options.Dir, "."))
	if err != nil {
		return nil, err
	}
	return &InitReport{Written: written, Next: next}, nil
}
