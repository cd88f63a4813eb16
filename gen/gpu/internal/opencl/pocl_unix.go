//go:build unix

package opencl

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

const poclCacheVariable = "POCL_CACHE_DIR"

// givePoCLACache finds PoCL a folder if it cannot write its own, as in many containers: it
// would then hide its devices, and not say why. PoCL reads the variable as it first lists them.
func givePoCLACache() (restore func(), err error) {
	restore = func() {}
	named := os.Getenv(poclCacheVariable)
	if named == "" {
		_ = os.Unsetenv(poclCacheVariable) // PoCL 3 aborts if it is set and empty
	}
	if err = checkWritable(poclCache(named)); err == nil {
		return restore, nil
	}
	if named == "" {
		if dir, failure := privateTempDir(); failure == nil {
			return func() { _ = os.Unsetenv(poclCacheVariable) }, os.Setenv(poclCacheVariable, dir)
		}
	}
	return restore, driver.Errorf(driver.ErrMisconfigured,
		"PoCL cannot write its cache in %s: %w; set %s to a folder that it can write", poclCache(named), err, poclCacheVariable)
}

func poclCache(named string) string {
	home, hasHome := os.LookupEnv("HOME")
	switch cache := os.Getenv("XDG_CACHE_HOME"); {
	case named != "":
		return named
	case cache != "":
		return filepath.Join(cache, "pocl/kcache")
	case hasHome:
		return home + "/.cache/pocl/kcache"
	}
	return "/tmp/pocl/kcache"
}

// checkWritable tries the folder or, if that is still to be made, the nearest above it. It leaves nothing behind.
func checkWritable(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) && filepath.Dir(dir) != dir {
		return checkWritable(filepath.Dir(dir))
	}
	probe, err := os.MkdirTemp(dir, ".kerngen")
	if err != nil {
		return errors.Unwrap(err) // without the probe's name
	}
	return os.Remove(probe)
}

// privateTempDir is the same from run to run, unless someone else has taken the name: PoCL runs what it finds there.
func privateTempDir() (string, error) {
	dir := filepath.Join(os.TempDir(), fmt.Sprint("kerngen-pocl-", os.Getuid()))
	_ = os.Mkdir(dir, 0o700) // it may be there already
	if info, err := os.Lstat(dir); err == nil && info.IsDir() && info.Mode().Perm() == 0o700 {
		if int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid() && checkWritable(dir) == nil {
			return dir, nil
		}
	}
	return os.MkdirTemp("", "kerngen-pocl-")
}
