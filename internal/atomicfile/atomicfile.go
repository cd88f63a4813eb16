// Package atomicfile replaces files so that a crash or a power cut leaves each either old or new.
package atomicfile

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sync/errgroup"
)

// A File is a path with its new contents.
type File struct {
	Path string
	Data []byte
}

// Draft is where a file is written first. The name is fixed, so the next run
// clears away what a killed one left.
func Draft(path string) string {
	return filepath.Join(filepath.Dir(path), "."+filepath.Base(path)+".kerngen-draft")
}

// flush is a variable so that a test can see what is on disk at each call.
var flush = (*os.File).Sync

// Write replaces no file until all are on disk. It then replaces them in order, and returns once that
// is on disk too. A file keeps its permissions, a link is followed, and a pipe or device is written in place.
func Write(files ...File) error {
	// File systems serve flushes that wait together with one commit.
	const flushesAtOnce = 32
	var group errgroup.Group
	group.SetLimit(flushesAtOnce)
	targets := make([]string, len(files))
	for i, file := range files {
		group.Go(func() (err error) {
			targets[i], err = stage(file)
			return at(file.Path, err)
		})
	}
	err := group.Wait()
	folders := map[string]bool{}
	for i, target := range targets {
		if target == "" {
			continue
		}
		if err == nil {
			err = at(files[i].Path, os.Rename(Draft(target), target))
			folders[filepath.Dir(target)] = true
		}
		if err != nil {
			_ = os.Remove(Draft(target)) // it may never have been made
		}
	}
	for folder := range folders {
		err = errors.Join(err, at(folder, flushFolder(folder)))
	}
	return err
}

// stage writes a draft, and returns the path that it is for. That is empty if the file was written in place.
func stage(file File) (target string, err error) {
	target = file.Path
	if resolved, err := filepath.EvalSymlinks(target); err == nil {
		target = resolved
	}
	old, err := os.Lstat(target)
	if err == nil && !old.Mode().IsRegular() {
		return "", os.WriteFile(file.Path, file.Data, 0o666)
	}
	_ = os.Remove(Draft(target)) // if one stays, creating it fails
	draft, err := os.OpenFile(Draft(target), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return target, err
	}
	if old != nil {
		_ = draft.Chmod(old.Mode().Perm()) // not every file system has permissions
	}
	if _, err = draft.Write(file.Data); err == nil {
		err = flush(draft)
	}
	return target, cmp.Or(err, draft.Close())
}

func flushFolder(path string) error {
	folder, err := os.Open(path)
	if err == nil {
		err = errors.Join(flush(folder), folder.Close())
	}
	// Windows and some network file systems cannot flush a folder.
	if errors.Is(err, fs.ErrPermission) || errors.Is(err, errors.ErrUnsupported) || errors.Is(err, syscall.EINVAL) {
		return nil
	}
	return err
}

// at rewords an error, since the system's own names the draft, which the user has never heard of.
func at(path string, err error) error {
	if cause := errors.Unwrap(err); cause != nil {
		return fmt.Errorf("%s: %w", path, cause)
	}
	return err
}
