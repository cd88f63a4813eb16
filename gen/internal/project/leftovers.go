package project

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/project/outdir"
)

// checkLeftovers refuses to go on without the PTX or the tunings of a spec that is
// gone. It may only have a new name, and generating cannot make them again.
func (p *Project) checkLeftovers(folder *outdir.Folder) (err error) {
	for _, gone := range folder.OtherOrigins() {
		if !gone.Gone {
			continue
		}
		if name := ptxName(gone.Spec); slices.Contains(gone.Files, name) && !p.replacesPTX(gone) {
			err = errors.Join(err, fmt.Errorf("%s holds the PTX of %s, which is gone; delete the file, "+
				"and if the spec has a new name, run kerngen build --ptx on it", filepath.Join(p.dir, name), gone.Spec))
		}
		if path := spec.TuningPath(gone.Spec); exists(path) && !p.hasReader(path) {
			err = errors.Join(err, fmt.Errorf("%s holds the tunings of %s, which is gone; rename the file as you did the spec, or delete it", path, gone.Spec))
		}
	}
	return err
}

// replacesPTX reports whether a spec that takes over some of a gone one's files has PTX too.
func (p *Project) replacesPTX(gone outdir.Origin) bool {
	return slices.ContainsFunc(p.specs, func(s *Spec) bool {
		return p.text(ptxName(s.path)) != "" &&
			slices.ContainsFunc(gone.Files, func(name string) bool {
				return slices.ContainsFunc(s.claims(), func(c claim) bool { return c.what == fileName(name) })
			})
	})
}

// hasReader reports whether a tuning file is still some spec's, as when only the extension has changed.
func (p *Project) hasReader(tunings string) bool {
	stem := strings.TrimSuffix(tunings, spec.TuningPath(""))
	return exists(stem+".yaml") || exists(stem+".yml") || slices.ContainsFunc(p.paths, func(path string) bool {
		own, _ := os.Stat(spec.TuningPath(path)) // a missing file is the same as no other
		other, _ := os.Stat(tunings)
		return os.SameFile(own, other)
	})
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
