package ctext

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// These bound what includes may expand to.
const (
	maxLines   = 1 << 20
	maxBytes   = 32 << 20
	maxRepeats = 2048 // of files that are there already
)

// An Includer puts a file and its local includes together.
type Includer struct {
	Folders []string // searched after the including file's own
	Errs    *diag.List
	// Lenient is for CUDA. It leaves a header that it cannot find to the compiler, as only host code may need it.
	Lenient bool
	// Lines turns a file's text into lines. The default is [Split].
	Lines func(path, text string) []Line

	lines          []Line
	headers        map[string]*header   // by their real paths
	guarded        map[string][]*header // by their guards' macros
	branches       [][]*header          // for each open #if, the headers that became done in its current branch
	headerTests    map[string]bool      // __has_include, and the macros that pass a name on to it
	onces          int
	bytes, repeats int
	overflowed     bool
}

type header struct {
	*Unit
	guard  guard
	once   int    // the index of its #pragma once, or -1
	macro  string // what stands in for that
	active int    // how often it is being included
	done   bool   // it has been included whenever the compiler gets here, and a second time would add nothing

	knowsNVRTC bool
}

// Flatten returns a file with its local includes in place, or nil if that is too much. Other includes stay.
// An Includer serves once.
func (in *Includer) Flatten(path string, from diag.Pos) []Line {
	in.headers, in.guarded = map[string]*header{}, map[string][]*header{}
	in.headerTests = map[string]bool{hasInclude: true}
	if in.Lines == nil {
		in.Lines = Split
	}
	if in.add(in.open(filepath.Clean(path), from), filepath.Clean(path), from); in.overflowed {
		return nil
	}
	return in.lines
}

func (in *Includer) open(path string, from diag.Pos) *header {
	key, _ := filepath.Abs(path)
	if target, err := filepath.EvalSymlinks(key); err == nil {
		key = target
	}
	if h := in.headers[key]; h != nil {
		if !h.done {
			in.repeats++
		}
		return h
	}
	var lines []Line
	if text, err := ReadFile(path); err != nil {
		in.Errs.Addf(from, "%v", err)
	} else {
		lines = in.Lines(path, text)
	}
	for i, line := range lines {
		if strings.TrimSpace(line.Text) == `_Pragma("once")` {
			lines[i].Text = "#pragma once"
		}
	}
	h := &header{Unit: Scan(lines)}
	h.guard = h.findGuard()
	h.knowsNVRTC = slices.ContainsFunc(h.Directives, func(d Directive) bool { return Has(d.Rest, "__CUDACC_RTC__") })
	in.headers[key], in.guarded[h.guard.macro] = h, append(in.guarded[h.guard.macro], h)
	if h.once = slices.IndexFunc(h.Directives, func(d Directive) bool { return d.Name == "pragma" && Join(d.Rest) == "once" }); h.once >= 0 {
		h.macro, in.onces = fmt.Sprint("KG_ONCE_", in.onces), in.onces+1
	}
	return h
}

// fits counts a file against the limits.
func (in *Includer) fits(h *header, path string, from diag.Pos) bool {
	for _, line := range h.Lines {
		in.bytes += len(line.Text)
	}
	switch {
	case in.repeats > maxRepeats:
		in.Errs.Addf(from, "the includes repeat files more than %d times; put #pragma once in %s and the like, or include them outside any #if", maxRepeats, path)
	case len(in.lines) > maxLines || in.bytes > maxBytes:
		in.Errs.Addf(from, "the includes expand to more than %d lines or %d MiB", maxLines, maxBytes>>20)
	default:
		return true
	}
	in.overflowed = true
	return false
}

func (in *Includer) add(h *header, path string, from diag.Pos) {
	if !in.fits(h, path, from) {
		return
	}
	h.active++
	defer func() { h.active-- }()
	if h.done = h.once >= 0 || h.guard.macro != ""; h.done && len(in.branches) > 0 {
		in.branches[len(in.branches)-1] = append(in.branches[len(in.branches)-1], h)
	}
	if h.once >= 0 {
		in.lines = append(in.lines, Line{Text: "#ifndef " + h.macro}, Line{Text: "#define " + h.macro})
		defer func() { in.lines = append(in.lines, Line{Text: "#endif"}) }()
	}
	next, outer := 0, len(in.branches)
	for i, d := range h.Directives {
		if in.overflowed {
			return
		}
		if len(in.branches) > outer && (d.alternates() || d.Name == "endif") {
			in.endBranch()
		}
		if d.tests() || d.Name == "define" {
			in.lines, next = append(append(in.lines, h.Lines[next:d.First]...), in.settle(h, path, d)...), d.Last+1
		}
		switch {
		case d.opens() && (h.guard.macro == "" || i != h.guard.first), d.alternates() && !slices.Contains(h.guard.elses, i):
			in.branches = append(in.branches, nil)
		case d.Name == "undef" && len(d.Rest) > 0:
			for _, other := range in.guarded[d.Rest[0].Text] {
				other.done = other.done && other.once >= 0
			}
		case i == h.once || d.Name == "include":
			in.lines, next = append(in.lines, h.Lines[next:d.First]...), d.Last+1
			if d.Name == "include" && !in.include(path, h.Lines[d.First], d) && h.once < 0 && !h.guard.holds(i) {
				h.done = false
			}
		}
	}
	in.lines = append(in.lines, h.Lines[next:]...)
}

func (in *Includer) endBranch() {
	last := len(in.branches) - 1
	for _, h := range in.branches[last] {
		h.done = false
	}
	in.branches = in.branches[:last]
}

// standard lists the headers of C that OpenCL sources may have, which people also put in quotes.
var standard = strings.Fields("math.h float.h limits.h stdio.h stdlib.h stddef.h stdbool.h stdint.h")

// quotedNote follows an include that was in quotes, and so may be of the project's own header.
const quotedNote = " // in quotes"

// includeNote follows an #error that stands for an include.
const includeNote = " // for an include"

// systemHeader matches the names, in angle brackets, that are plainly not a project's own.
var systemHeader = regexp.MustCompile(`^(` + strings.Join([]string{
	`\w+`, // C++
	`(assert|complex|ctype|errno|fenv|float|inttypes|iso646|limits|locale|math|setjmp|signal|string|tgmath|threads|time|uchar|wchar|wctype)\.h`,
	`std(align|arg|atomic|bool|def|int|io|lib|noreturn)\.h`,
	`(alloca|dirent|dlfcn|endian|err|execinfo|fcntl|getopt|glob|libgen|malloc|memory|netdb|poll|pthread|pwd|regex|sched|semaphore|strings|syslog|termios|unistd)\.h`,
	`(omp|openacc|mpi|[Ww]indows|winsock2|conio|direct|io|process|tchar|\w*intrin|arm_neon)\.h`,
	`(sys|bits|linux|arpa|net|netinet|mach|experimental|GL|GLUT|OpenGL|CL|thrust|cub|cuda|cooperative_groups|crt|nv|nvtx3)/.*`,
	`(cuda|cuda_\w+|cuda[A-Z]\w+|cu(blas|Complex|dnn|fft|file|pti|rand|solver|sparse|tensor)\w*|nv(blas|graph|jpeg|JitLink|ml|rtc|shmem|ToolsExt)\w*|npp\w*|nccl)\.h(pp)?`,
	`(cooperative_groups|mma|(builtin|driver|library|surface|texture|vector)_types|(device|driver|math|vector|surface|texture)\w*_functions|device_launch_parameters|math_constants|sm_\d+_\w+)\.h`,
	`helper_(cuda|cuda_drvapi|cusolver|functions|gl|image|math|string|timer)\.h`, // NVIDIA's samples
	`(boost|opencv2|Eigen|torch|ATen|c10|pybind11|numpy|gtest|fmt|tbb|glm|GLFW|SDL2)/.*|(png|jpeglib|zlib|hdf5|fftw3|cblas|mkl|mex|Python)\.h`,
}, "|") + `)$`)

// Unfound lists the includes that an Includer has left to the compiler, and that may be of the project's own headers.
func (u *Unit) Unfound() (includes []Directive) {
	for _, d := range u.Directives {
		if d.Name == "include" && (strings.HasSuffix(u.Lines[d.First].Text, quotedNote) || !systemHeader.MatchString(d.Header())) {
			includes = append(includes, d)
		}
	}
	return includes
}

// Header is the name that an include gives.
func (d Directive) Header() string {
	name, _, _ := headerName(d.Rest)
	return name
}

// include reports whether the same directive would add nothing a second time.
func (in *Includer) include(parent string, line Line, d Directive) (done bool) {
	name, quoted, named := headerName(d.Rest)
	problem := ""
	path := in.find(name, quoted, parent)
	switch {
	case !named:
		problem = "an include that a macro names cannot be followed; name the file itself"
	case path != "":
		h := in.open(path, line.Pos())
		if !h.done && h.active > 1 { // once is an idiom, under a condition that then fails
			problem = name + " includes itself; put #pragma once in it"
			break
		} else if !h.done {
			in.add(h, path, line.Pos())
		}
		return h.done
	case quoted && !in.Lenient && !slices.Contains(standard, name):
		problem = "cannot find " + name + "; list its folder under include"
	}
	if line.Text = "#include <" + name + ">"; quoted && in.Lenient {
		line.Text += quotedNote
	}
	if problem != "" && len(in.branches) == 0 {
		in.Errs.Addf(line.Pos(), "%s", problem)
	} else if problem != "" { // only the compiler knows whether it matters
		line.Text = "#error " + problem + includeNote
	}
	in.lines = append(in.lines, line)
	return true
}

// find is empty if a header that the file parent names is not local.
func (in *Includer) find(name string, quoted bool, parent string) string {
	folders := in.Folders
	if quoted {
		folders = append([]string{filepath.Dir(parent)}, folders...)
	}
	for _, folder := range folders {
		path := Resolve(folder, name)
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			return path
		}
	}
	return ""
}
