package sources

import (
	"regexp"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// inOwnProcess runs the current test again in a new process, with more variables
// and only this device, and calls work there. It returns what that one printed.
func inOwnProcess(t *testing.T, dev *gpu.Device, variables []string, work func(*gpu.Device)) string {
	if gputest.IsChild() {
		work(dev)
		return ""
	}
	name, device, _ := strings.Cut(t.Name(), "/")
	out := gputest.Rerun(t, "^"+name+"$/^"+regexp.QuoteMeta(device)+"$", append(variables, "KERNGEN_TEST_DEVICES="+dev.Info().ID)...)
	if !strings.Contains(out, "--- PASS: "+t.Name()) {
		t.Error(out)
	}
	return out
}
