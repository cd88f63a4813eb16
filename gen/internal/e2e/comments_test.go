package e2e

import (
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

const commented = `# a
tests: on
funcs: |
  // b
  func half(a, b int) int {

    return a / b // c
  }
kernels:
# d
- name: pick
  op: map
  sizes: {N: {min: 1, max: 1000000000}}
  args: {table: 'lookup []int32', k: 'in []int32', y: 'out []int32'}
  body: |
    // e
    const wide = 100 / (N%1000003 - // f

      777777)
    y = table[half(int(k), N)] /* g */ + int32(wide)
  test:
    examples:
    # h
    - {in: {N: 1, table: [1, 2], k: [1]}, out: {y: [2]}}
- name: fill
  op: source
  # i
  cuda: fill.cu
  type: float16
  block: 32
  threads: 1
  args:

    y: out [1]int32
`

func TestCommentsMoveOnlyTheTableOfLines(t *testing.T) {
	table := regexp.MustCompile(`__lines += .*`)
	generate := func(spec string) (files map[string]string, lines []string) {
		dir, files := gputest.Folder(t, map[string]string{"k.yaml": spec, "fill.cu": "__global__ void fill(int *y) { *y = 1; }"}), map[string]string{}
		output, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir, Package: "p"})
		gputest.Must(t, err)
		for _, file := range output.Files() {
			files[file.Name] = table.ReplaceAllString(string(file.Data), "")
			lines = append(lines, table.FindAllString(string(file.Data), -1)...)
		}
		return files, lines
	}
	plain, _ := generate(regexp.MustCompile(`(?m)^ *(# .|// .)?\n| // .| /\* . \*/`).ReplaceAllString(commented, ""))
	moved, lines := generate(commented)
	if diff := cmp.Diff(plain, moved); diff != "" {
		t.Error(diff)
	}
	want := "__lines = []int{11, 7, 17, 20, 24}; __lines = []int{25, 25, 34}"
	if got := strings.Join(lines, "; "); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
