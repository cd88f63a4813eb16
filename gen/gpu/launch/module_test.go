package launch

import (
	"fmt"
	"testing"
)

func TestFirstError(t *testing.T) {
	for log, want := range map[string]string{
		"kernel.cu(2): error: a is undefined\n  return a;":                "kernel.cu:2: a is undefined",
		"kernel.cu(2): warning #177-D: unused\nkernel.cu(5): error: no b": "kernel.cu:5: no b",
		"<kernel>:7:3: error: no c\n<kernel>:2:1: error: later":           "<kernel>:7: no c",
		"error: /cache/temp.cl:9:2: no d\nDevice failed to build":         "/cache/temp.cl:9: no d",
		"error: /cache/temp.cl:6:2 <Spelling=/cache/temp.cl:1:9>: no i":   "/cache/temp.cl:6: no i",
		`"C:\temp\a.cl", line 7: error: no c`:                             `C:\temp\a.cl:7: no c`,
		"kernel.cu(99): catastrophic error: past the end":                 "kernel.cu:99: past the end",
		"ptxas error   : Entry function uses too much shared data":        ":0: Entry function uses too much shared data",
		"the compiler crashed\nfor no reason":                             ":0: the compiler crashed",
		"":                                                                ":0: ",
	} {
		file, line, message := firstError(log)
		if got := fmt.Sprintf("%s:%d: %s", file, line, message); got != want {
			t.Errorf("log %q: got %q, want %q", log, got, want)
		}
	}
}
