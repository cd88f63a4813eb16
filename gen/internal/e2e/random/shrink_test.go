package random

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// candidatesAtOnce share a kernel, and so a build.
const candidatesAtOnce = 24

func (k *kernel) with(programs ...program) *kernel {
	other := *k
	other.programs = programs
	return &other
}

func (k *kernel) length() int { return len(k.programs[0].tree.String()) }

// shrink simplifies a kernel's one program for as long as it still fails.
func shrink(k *kernel, failing func([]*kernel) []*kernel, scratch string) *kernel {
	tried := map[string]bool{}
	for {
		var candidates []program
		for _, tree := range byLength(k.programs[0].tree.reductions()) {
			tree = withoutUnusedFunctions(tree)
			candidate, code := program{k.programs[0].seed, tree}, tree.String()
			if !tried[code] && len(code) < k.length() && k.with(candidate).validate(scratch) == nil {
				candidates = append(candidates, candidate)
			}
			if tried[code] = true; len(candidates) == candidatesAtOnce {
				break
			}
		}
		if len(candidates) == 0 {
			return k
		}
		if failed := failing([]*kernel{k.with(candidates...)}); len(failed) > 0 {
			k = slices.MinFunc(failed, func(a, b *kernel) int { return a.length() - b.length() })
		}
	}
}

func byLength(trees []*node) []*node {
	lengths := map[*node]int{}
	for _, tree := range trees {
		lengths[tree] = len(tree.String())
	}
	slices.SortStableFunc(trees, func(a, b *node) int { return cmp.Compare(lengths[a], lengths[b]) })
	return trees
}

var functionName = regexp.MustCompile(`f\d+_` + uniqueMark + `\(`)

// withoutUnusedFunctions drops those that Go would check and kerngen would not.
func withoutUnusedFunctions(tree *node) *node {
	users, used := tree.parts[1].String()+tree.parts[2].String(), block()
	for _, function := range slices.Backward(tree.parts[0].parts) {
		if strings.Contains(users, functionName.FindString(function.format)) {
			users, used.parts = users+function.String(), slices.Insert(used.parts, 0, function)
		}
	}
	return text(tree.format, used, tree.parts[1], tree.parts[2])
}

// scratchFolder is where validate tries specs.
func scratchFolder(t *testing.T) string {
	return gputest.Folder(t, map[string]string{recordsFile: gputest.Read(t, filepath.Join("testdata", recordsFile))})
}

func (k *kernel) validate(scratch string) error {
	if err := os.WriteFile(filepath.Join(scratch, "candidate.yaml"), []byte(k.spec(0)), 0o600); err != nil {
		return err
	}
	_, err := gen.Generate(gen.Options{Paths: []string{scratch}, Dir: scratch, Package: "plain"})
	return err
}

func TestShrinking(t *testing.T) {
	hasCause := func(p program) bool { return strings.Contains(p.tree.parts[2].String(), "max(") }
	k := newKernel(operations[0], 0, 32)
	k = k.with(k.programs[slices.IndexFunc(k.programs, hasCause)])
	small := shrink(k, func(candidates []*kernel) (failed []*kernel) {
		for _, p := range candidates[0].programs {
			if hasCause(p) {
				failed = append(failed, k.with(p))
			}
		}
		return failed
	}, scratchFolder(t))
	if !hasCause(small.programs[0]) || small.length() > k.length()/5 {
		t.Errorf("a program of %d bytes shrank only to:\n%s", k.length(), small.display())
	}
}
