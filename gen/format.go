package gen

import (
	"github.com/kerngen/kerngen/gen/internal/project"
	"github.com/kerngen/kerngen/internal/atomicfile"
)

// FormatOptions say what [Format] works on.
type FormatOptions struct {
	Paths []string // as in [Options]
	Check bool     // write nothing
}

// Format lays out the bodies and funcs of specs as gofmt would, and keeps all their other bytes.
// It returns the paths of the specs that needed it. If one has a mistake, none is written.
func Format(options FormatOptions) (paths []string, err error) {
	changed, err := project.Format(options.Paths)
	if err == nil && !options.Check {
		err = atomicfile.Write(changed...)
	}
	if err != nil {
		return nil, err
	}
	for _, file := range changed {
		paths = append(paths, file.Path)
	}
	return paths, nil
}
