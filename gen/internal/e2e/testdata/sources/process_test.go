package sources

import (
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
)

const childVariable = "KERNGEN_TEST_CHILD"

func isChild() bool { return os.Getenv(childVariable) != "" }

// inOwnProcess runs the current test again in a new process, with more variables
// and only this device, and calls work there. It returns what that one printed.
func inOwnProcess(t *testing.T, dev *gpu.Device, variables []string, work func(*gpu.Device)) string {
	if isChild() {
		work(dev)
		return ""
	}
	name, device, _ := strings.Cut(t.Name(), "/")
	child := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run=^"+name+"$/^"+regexp.QuoteMeta(device)+"$")
	child.Env = append(append(os.Environ(), childVariable+"=1", "KERNGEN_TEST_DEVICES="+dev.Info().ID), variables...)
	out, err := child.CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()) {
		t.Errorf("%v:\n%s", err, out)
	}
	return string(out)
}
