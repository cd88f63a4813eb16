package project

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/rogpeppe/go-internal/lockedfile"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/plan"
	"github.com/kerngen/kerngen/internal/atomicfile"
	"github.com/kerngen/kerngen/internal/textfile"
)

// readTunings reports whether the spec has a sound tuning file.
func (s *Spec) readTunings() bool {
	path := spec.TuningPath(s.path)
	data, err := textfile.ReadAtMost(path, spec.MaxFileBytes)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			s.err = diag.AtPath(path, err)
		}
		return false
	}
	var errs diag.List
	s.Tunings, errs = spec.ReadTunings(path, data)
	s.errs = append(s.errs, errs...)
	return len(errs) == 0
}

// applyTunings hands the tunings to their kernels. One without a kernel is a
// mistake only if the list is complete, as it lacks the kernels that have mistakes.
func (s *Spec) applyTunings(kernels []*spec.Kernel, complete bool) {
	var names []string
	for _, k := range kernels {
		names = append(names, k.Name.Text)
	}
	for _, t := range s.Tunings {
		if i := slices.Index(names, t.Kernel); i >= 0 {
			kernels[i].Tunings = append(kernels[i].Tunings, t)
		} else if complete {
			s.errs.Addf(t.Pos, "the spec has no kernel %s%s", t.Kernel, renameHint(t.Kernel, names))
		}
	}
}

// renameHint ends a message about a tuning whose kernel is gone.
func renameHint(kernel string, names []string) string {
	if meant := diag.Meant(kernel, names); meant != "" {
		return " (did you mean " + meant + "?); rename it here, or remove it"
	}
	return "; rename it here, or remove it"
}

// DropTunings removes the tunings that no longer fit the spec, if they are of this device and of kernels that are to be
// measured again. It fails on one of another device or kernel, or of a kernel that is gone and may only have a new name.
func (s *Spec) DropTunings(device string, measured func(kernel string) bool) (dropped []string, err error) {
	var others diag.List
	names := s.kernelNames()
	s.Tunings = slices.DeleteFunc(s.Tunings, func(tuning spec.Tuning) bool {
		problem, advice := "the spec has no kernel "+tuning.Kernel, renameHint(tuning.Kernel, names)
		if i := slices.Index(names, tuning.Kernel); i >= 0 {
			problem, advice = plan.Misfit(tuning, s.Kernels[i].Kernel, s.Kernels[i].Op), "; fix it here, or remove it"
		}
		switch {
		case problem == "":
			return false
		case tuning.Device != device:
			others.Addf(tuning.Pos, "this tuning is for another device, %s, and %s%s", tuning.Device, problem, advice)
			return false
		case !measured(tuning.Kernel):
			others.Addf(tuning.Pos, "%s%s", problem, advice)
			return false
		}
		dropped = append(dropped, tuning.Device+": "+problem)
		return true
	})
	if len(others) > 0 || dropped == nil {
		return nil, others.Err()
	}
	return dropped, s.saveTunings()
}

func (s *Spec) saveTunings() error {
	path := spec.TuningPath(s.path)
	if err := atomicfile.Write(atomicfile.File{Path: path, Data: spec.FormatTunings(s.Tunings)}); err != nil {
		return err
	}
	s.SavedTunings = path
	return nil
}

// SaveTuning saves a tuning in place of its rival. One without knobs only removes that.
func (s *Spec) SaveTuning(tuning spec.Tuning) error {
	// Another run, for another device, may have saved in the meantime, and must not do so now.
	unlock, err := lockedfile.MutexAt(filepath.Join(os.TempDir(), fmt.Sprintf("kerngen-tune-%d.lock", os.Getuid()))).Lock()
	if err == nil { // a temporary folder that cannot be written must not cost the result
		defer unlock()
	}
	if !s.readTunings() {
		if err := s.failure(); err != nil {
			return err
		}
	}
	s.Tunings = slices.DeleteFunc(s.Tunings, tuning.Rivals)
	if len(tuning.Knobs) > 0 {
		s.Tunings = append(s.Tunings, tuning)
	}
	return s.saveTunings()
}
