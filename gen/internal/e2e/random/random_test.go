package random

import (
	"cmp"
	"flag"
	"fmt"
	"go/format"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen"
	"github.com/kerngen/kerngen/gen/internal/e2e"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

var (
	firstSeed = flag.Uint64("seed", 0, "the first kernel's seed, which also picks its operation")
	kernels   = flag.Int("kernels", 3, "how many kernels to make")
	programs  = flag.Int("programs", 6, "how many programs each kernel holds")
	only      = flag.String("op", "", "make kernels only for the operations whose names match this `pattern`, such as scanned|ragged")
	binary    = flag.String("build", "", "write a test binary to this `path`, for a machine without Go, and run nothing")
)

// schedule has each operation, and more of map, whose programs may also return and panic.
var schedule = slices.Concat(operations, operations[:1], operations[:1])

func TestRandomPrograms(t *testing.T) { tryPrograms(t, *only, *kernels) }

func tryPrograms(t *testing.T, only string, kernels int) {
	if testing.Short() {
		t.Skip("builds kernels for every device")
	}
	pattern, err := regexp.Compile(only)
	gputest.Must(t, err)
	schedule := slices.DeleteFunc(slices.Clone(schedule), func(op operation) bool { return !pattern.MatchString(op.name) })
	if len(schedule) == 0 {
		t.Fatalf("no operation matches %q", only)
	}
	var all []*kernel
	scratch := scratchFolder(t)
	for i := range uint64(kernels) {
		seed := *firstSeed + i
		all = append(all, splitToFit(newKernel(schedule[seed%uint64(len(schedule))], seed, *programs), scratch)...)
	}
	if *binary != "" {
		path, err := filepath.Abs(*binary)
		gputest.Must(t, err)
		if log, err := goTest(t, all, "-c", "-ldflags=-s", "-o", path); err != nil {
			t.Fatalf("%v\n%s", err, log)
		}
		return
	}
	failed, log := failures(t, all)
	if len(failed) > 0 {
		t.Errorf("%d programs differ from Go:\n%s", len(failed), log)
		smallest := shrink(failed[0], func(candidates []*kernel) []*kernel {
			failed, _ := failures(t, candidates)
			return failed
		}, scratch)
		t.Errorf("the first of them shrinks to:\n%s", smallest.display())
	}
}

// splitToFit shares the programs out if their arrays and structs together pass the operation's limit, and drops one that does so alone.
func splitToFit(k *kernel, scratch string) []*kernel {
	if err := k.validate(scratch); err == nil || !strings.Contains(err.Error(), "the limit for op") {
		return []*kernel{k}
	} else if len(k.programs) == 1 {
		return nil
	}
	half := len(k.programs) / 2
	return append(splitToFit(k.with(k.programs[:half]...), scratch), splitToFit(k.with(k.programs[half:]...), scratch)...)
}

var failedSubtest = regexp.MustCompile(`--- FAIL: TestKernels/(\d+)/[^/ ]+/(\d+) `)

// failures returns a kernel for each program that differs from Go on some device.
func failures(t *testing.T, all []*kernel) (failed []*kernel, log string) {
	log, err := goTest(t, all, "-count=1", "-timeout=0")
	seen := map[[2]int]bool{}
	for _, match := range failedSubtest.FindAllStringSubmatch(log, -1) {
		k, kernelErr := strconv.Atoi(match[1])
		p, programErr := strconv.Atoi(match[2])
		gputest.Must(t, cmp.Or(kernelErr, programErr))
		if !seen[[2]int{k, p}] {
			seen[[2]int{k, p}], failed = true, append(failed, all[k].with(all[k].programs[p]))
		}
	}
	if err != nil && len(failed) == 0 {
		t.Fatalf("%v\n%s", err, log)
	}
	return failed, log
}

// goTest writes a module with the kernels, their judges and the harness, and runs go test in it.
func goTest(t *testing.T, all []*kernel, flags ...string) (string, error) {
	files := map[string]string{"shared.go": "package plain\n\n" + sharedFuncs}
	harness, err := filepath.Glob(filepath.Join("testdata", "*.go"))
	gputest.Must(t, err)
	for _, path := range append(harness, "../testdata/suite/plain/builtins.go") {
		files[filepath.Base(path)] = gputest.Read(t, path)
	}
	for id, k := range all {
		files[fmt.Sprint("kernel", id, ".yaml")], files[fmt.Sprint("judge", id, "_test.go")] = k.spec(id), k.judge(id)
	}
	dir := e2e.Module(t, files)
	output, err := gen.Generate(gen.Options{Paths: []string{dir}, Dir: dir})
	if err != nil {
		t.Fatal(quoteLines(err.Error(), files))
	}
	gputest.Must(t, output.Write())
	// Without fmahash, Go would fuse products on arm64.
	log, err := e2e.Go(t, dir, append([]string{"test", "-vet=off", "-gcflags=-d=fmahash=qn"}, flags...)...)
	return quoteLines(log, files), err
}

var position = regexp.MustCompile(`(?m)(\w+\.(?:yaml|go)):(\d+):\d+:.*$`)

// quoteLines follows each compiler message with its line, as the files will be gone.
func quoteLines(log string, files map[string]string) string {
	return position.ReplaceAllStringFunc(log, func(message string) string {
		match := position.FindStringSubmatch(message)
		lines := strings.Split(files[match[1]], "\n")
		if line, err := strconv.Atoi(match[2]); err == nil && line <= len(lines) {
			message += "\n\t" + strings.TrimSpace(lines[line-1])
		}
		return message
	})
}

func (k *kernel) display() string {
	code, err := format.Source([]byte(k.judge(0)))
	if err != nil {
		return k.judge(0)
	}
	return string(code)
}
