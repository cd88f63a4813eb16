package gputest

import (
	"cmp"
	"os"
	"path/filepath"
	"testing"
)

// Oclgrind returns the variables that make a process run its tests on that simulator
// of a GPU, and the file in which it then reports races and bad accesses.
func Oclgrind(t *testing.T) (variables []string, log string) {
	simulator := cmp.Or(os.Getenv("KERNGEN_TEST_OCLGRIND"), "/usr/lib/oclgrind/liboclgrind-rt.so")
	if _, err := os.Stat(simulator); err != nil && os.Getenv("CI") == "" || testing.Short() {
		t.Skip("needs Oclgrind, and time")
	}
	log = filepath.Join(t.TempDir(), "log")
	return []string{
		"KERNGEN_OPENCL_LIBRARY=" + simulator, "KERNGEN_TEST_DEVICES=opencl", "KERNGEN_CACHE=off",
		"OCLGRIND_LOG=" + log, "OCLGRIND_DATA_RACES=1", "OCLGRIND_CHECK_API=1", "OCLGRIND_MAX_ERRORS=10",
		"OCLGRIND_BUILD_OPTIONS=-cl-opt-disable -Dalways_inline=noinline", // it cannot run all that its optimiser and inliner make
	}, log
}
