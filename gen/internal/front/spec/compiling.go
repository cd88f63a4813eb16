package spec

import (
	"regexp"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// These are the keys of op: source that say what to compile, and how.

func (r *reader) byLanguage(node *yaml.Node, what string, s *Source, read func(*yaml.Node, *Code)) {
	if node.Kind != yaml.MappingNode {
		r.errs.Addf(r.pos(node), "%s differ by compiler; write them as {cuda: [...], opencl: [...]}", what)
		return
	}
	r.fields(node, what, []field{
		{"cuda", func(n *yaml.Node) { read(n, &s.CUDA) }},
		{"opencl", func(n *yaml.Node) { read(n, &s.OpenCL) }},
	})
}

var entryPattern = regexp.MustCompile(`^(?:::)?(?:[A-Za-z_]\w*::)*([A-Za-z_]\w*)(?: *<[^\n"\\]*>)?( *\([^\n"\\;{}/#]*\))?$`)

// BareName is an entry without its namespace and template arguments.
func (c Code) BareName() string {
	return entryPattern.ReplaceAllString(c.Entry.Text, "$1")
}

func (r *reader) entry(node *yaml.Node, s *Source) {
	read := func(n *yaml.Node, code *Code) {
		var ok bool
		code.Entry, ok = r.word(n, "entry")
		if parts := entryPattern.FindStringSubmatch(code.Entry.Text); parts != nil {
			code.Entry.Text, code.Overload = strings.TrimSuffix(code.Entry.Text, parts[2]), strings.TrimSpace(parts[2])
		} else if ok {
			r.errs.Addf(code.Entry.Pos, "bad entry %q; want a function's name, such as scale, ns::scale, scale<T, 4> or scale(float *, int)", code.Entry.Text)
		}
	}
	if node.Kind == yaml.MappingNode {
		r.byLanguage(node, "entry", s, read)
	} else {
		read(node, &s.CUDA)
		s.OpenCL.Entry = s.CUDA.Entry
	}
}

var (
	includeOption = regexp.MustCompile(`^(-I|--?include|--?pre-include)`)
	archOption    = regexp.MustCompile(`^--?(arch|gpu-architecture|gencode)\b`)
)

func (r *reader) options(node *yaml.Node, code *Code) {
	for _, option := range r.words(node, "an option") {
		switch {
		case includeOption.MatchString(option.Text):
			r.errs.Addf(option.Pos, "%s would be looked for where the program runs; list folders under include, and their files are embedded", option.Text)
		case archOption.MatchString(option.Text):
			r.errs.Addf(option.Pos, "the architecture is that of the device, or what kerngen build --arch gives; leave %s out, and put one that the kernel needs under arch", option.Text)
		case !strings.HasPrefix(option.Text, "-") || strings.Contains(option.Text, " -"):
			r.errs.Addf(option.Pos, "%q is not one option; list each by itself, with any value after =", option.Text)
		}
		code.Options = append(code.Options, option.Text)
	}
}

var archPattern = regexp.MustCompile(`^sm_([1-9]\d\d?)(a?)$`)

// clusterArch is the first compute capability that has clusters, and also the first with instructions that later ones lack.
const clusterArch = 90

func (r *reader) arch(node *yaml.Node, s *Source) {
	name, ok := r.word(node, "arch")
	parts := archPattern.FindStringSubmatch(name.Text)
	if parts != nil {
		s.Arch, _ = strconv.Atoi(parts[1])
		s.Specific = parts[2] != ""
	}
	if ok && (parts == nil || s.Specific && s.Arch < clusterArch) {
		r.errs.Addf(name.Pos, "bad arch %q; want one such as sm_80, for that GPU and later ones, or sm_90a, for that one alone", name.Text)
	}
}

func (r *reader) checkCUDAKeys(node *yaml.Node, s *Source, present map[string]bool) {
	for _, key := range []string{"cluster", "cooperative", "arch"} {
		if present[key] && !present["cuda"] {
			r.errs.Addf(r.pos(node), "%s is for CUDA, and the kernel has no file under cuda", key)
		}
	}
	if len(s.Cluster) == 0 {
		return
	}
	if s.Arch = max(s.Arch, clusterArch); len(r.errs) == 0 && len(s.Cluster) != len(s.Block) {
		r.errs.Addf(s.Cluster[0].Pos, "cluster and block differ in their axes, %d and %d; give both for each axis", len(s.Cluster), len(s.Block))
	}
}
