package launch

import "testing"

func TestBuildErrorFindsTheSpecLine(t *testing.T) {
	const source = `int helper() {
	return a; // my.yaml:30
}
void run() {
	int i = b;
	if (i) { // my.yaml:12
		c;
	}
	d; // other.yaml:40
}`
	k := &Kernel{Name: "k", Spec: "my.yaml", Line: 5}
	for log, want := range map[string]string{
		"kernel.cu(2): error: a is undefined\n  return a;":                "my.yaml:30: k does not compile: a is undefined",
		"kernel.cu(2): warning #177-D: unused\nkernel.cu(5): error: no b": "my.yaml:5: k does not compile: no b",
		"<kernel>:7:3: error: no c\n<kernel>:2:1: error: later":           "my.yaml:12: k does not compile: no c",
		"error: /cache/temp.cl:9:2: no d\nDevice failed to build":         "my.yaml:12: k does not compile: no d",
		"error: /cache/temp.cl:6:2 <Spelling=/cache/temp.cl:1:9>: no i":   "my.yaml:12: k does not compile: no i",
		`"C:\temp\a.cl", line 7: error: no c`:                             "my.yaml:12: k does not compile: no c",
		"kernel.cu(99): catastrophic error: past the end":                 "my.yaml:5: k does not compile: past the end",
		"ptxas error   : Entry function uses too much shared data":        "my.yaml:5: k does not compile: Entry function uses too much shared data",
		"the compiler crashed\nfor no reason":                             "my.yaml:5: k does not compile: the compiler crashed",
		"":                                                                "my.yaml:5: k does not compile: ",
	} {
		if got := k.buildError(source, log); got.Error() != want || got.Log != log {
			t.Errorf("log %q: got %q, want %q", log, got, want)
		}
	}
}
