// Package plantest plans kernels for tests, and works out their launches with no device.
//
// A kernel is given as the keys of a YAML mapping on one line, less its name.
package plantest

import (
	"fmt"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/check"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
	"github.com/kerngen/kerngen/gen/internal/op"
	"github.com/kerngen/kerngen/gen/internal/plan"
)

const head = "kernels: [{name: k, "

// tail gives bodies a function with several results, and a struct of four sectors with two methods.
const tail = `}]
funcs: |
  func two(x int32) (int32, int32) { return x / 2, x }
  type Wide struct { A, B int32; Middle [14]int64; Y, Z int32 }
  func (w Wide) ends() int32 { return w.A + w.Z }
  func (w *Wide) mark(y int32) { w.Y = y }`

func build(kernel string) (*plan.Kernel, error) {
	file, errs := spec.Read("k.yaml", []byte(head+kernel+tail))
	if len(errs) > 0 || op.Find(file.Kernels[0], &errs) == nil {
		return nil, errs.Err()
	}
	library, _ := check.NewLibrary(file, op.Flows(), nil) // they have no mistakes
	k, errs := plan.Build(file.Kernels[0], op.Find(file.Kernels[0], &errs), library, "k.yaml")
	return k, errs.Err()
}

// Plan plans a kernel that has no mistakes.
func Plan(t *testing.T, kernel string) *plan.Kernel {
	t.Helper()
	k, err := build(kernel)
	if err != nil {
		t.Fatal(err)
	}
	return k
}

// Refuses takes a table in which each kernel has an @ before each mistake, and is followed by a line for each message.
func Refuses(t *testing.T, table string) {
	t.Helper()
	for lines := strings.Split(strings.TrimSpace(table), "\n"); len(lines) > 0; {
		parts := strings.Split(strings.TrimSpace(lines[0]), "@")
		var want []string
		for i := 1; i < len(parts); i++ {
			want = append(want, fmt.Sprintf("k.yaml:1:%d: %s", 1+len(head+strings.Join(parts[:i], "")), strings.TrimSpace(lines[i])))
		}
		if _, err := build(strings.Join(parts, "")); fmt.Sprint(err) != strings.Join(want, "\n") {
			t.Errorf("%s\ngot  %v\nwant %s", lines[0], err, strings.Join(want, "\n"))
		}
		lines = lines[len(parts):]
	}
}
