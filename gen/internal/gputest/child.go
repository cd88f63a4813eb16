package gputest

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const childVariable = "KERNGEN_TEST_CHILD"

// IsChild reports whether Rerun started this process.
func IsChild() bool { return os.Getenv(childVariable) != "" }

// Rerun runs some of this binary's tests in a new process, with more variables, for a driver that
// reads them only once. It returns what they print, and ends the test if one fails or none passes.
func Rerun(t *testing.T, pattern string, variables ...string) string {
	t.Helper()
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run="+pattern)
	child.Env = slices.Concat(os.Environ(), variables, []string{childVariable + "=1"})
	out, err := child.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS") {
		t.Fatalf("%v\n%s", err, out)
	}
	return string(out)
}
