package draft

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// usualCounts are names that people give to the threads needed along each axis.
var usualCounts = [3][]string{
	strings.Fields("width w nx cols columns n count size len length"),
	strings.Fields("height h ny rows m"),
	strings.Fields("depth d nz"),
}

var laterAxes = []*regexp.Regexp{regexp.MustCompile(`Idx\.y\b|_id\(1\)`), regexp.MustCompile(`Idx\.z\b|_id\(2\)`)}

// attribute gives the arguments of one that stands before a kernel's name, if a spec can work them out.
func (r *reader) attribute(k *kernel, d ctext.Decl, own map[string]string, name string) []string {
	at := ctext.Index(d.Head, name)
	for end, depth := at+1, 0; at >= 0 && end < len(d.Head); end++ {
		if depth += strings.Count(d.Head[end].Text, "(") - strings.Count(d.Head[end].Text, ")"); depth == 0 && end > at+1 {
			arguments := substitute(ctext.Join(d.Head[at+2:end]), own)
			if slices.ContainsFunc(word.FindAllString(arguments, -1), func(w string) bool {
				return strings.Trim(w, "0123456789") != "" && !slices.ContainsFunc(k.sizes, func(s setting) bool { return s.key == w })
			}) {
				return nil
			}
			return strings.Split(arguments, ",")
		}
	}
	return nil
}

// archSigns are words of the code, the latest architecture's first.
var archSigns = []struct {
	arch string
	sign *regexp.Regexp
}{
	{"sm_100a", regexp.MustCompile(`\btcgen05\.`)},
	{"sm_90a", regexp.MustCompile(`\b(wgmma|setmaxnreg)\.`)},
	{"sm_90", regexp.MustCompile(`\b(this_cluster|__cluster_dims__|cp\.async\.bulk)\b`)},
	{"sm_80", regexp.MustCompile(`\b(cp\.async|m16n8k16|__reduce_\w+_sync)\b`)},
}

// guessArch reads the code as written, which still has its inline PTX. Code that tests the architecture needs none.
func (r *reader) guessArch(d ctext.Decl) setting {
	if !r.isCUDA || r.testsArch {
		return setting{}
	}
	code, _ := r.written.Reach(r.asWritten(d))
	text := ctext.Spell(slices.Concat(code...))
	for _, a := range archSigns {
		if found := a.sign.FindString(text); found != "" {
			return setting{"arch", a.arch, "it uses " + strings.TrimSuffix(found, ".")}
		}
	}
	return setting{}
}

// guessLaunch sets block, threads and cluster, from the names of the integer arguments and
// the arguments of reqd_work_group_size, __launch_bounds__ and __cluster_dims__.
func (k *kernel) guessLaunch(d ctext.Decl, integers, required, bounds, cluster []string) {
	axes, body := 1, ctext.Join(d.Body)
	for axis, pattern := range laterAxes {
		if pattern.MatchString(body) {
			axes = axis + 2
		}
	}
	for _, sizes := range [][]string{required, cluster} {
		for axis, size := range sizes[:min(len(sizes), 3)] {
			if size != "1" {
				axes = max(axes, axis+1)
			}
		}
	}
	if len(cluster) > 0 && cluster[0] != "" {
		k.cluster = setting{"cluster", "[" + strings.Join(cluster[:min(len(cluster), axes)], ", ") + "]", ""}
	}
	threads := make([]string, axes)
	for axis := range threads {
		i := slices.IndexFunc(integers, func(name string) bool { return slices.Contains(usualCounts[axis], strings.ToLower(name)) })
		if threads[axis] = "1"; len(integers) > 0 {
			i = max(i, 0)
			threads[axis] = integers[i]
			integers = slices.Delete(integers, i, i+1)
		}
	}
	k.block = setting{"block", []string{"[256]", "[16, 16]", "[8, 8, 4]"}[axes-1], "see how it is launched"}
	switch {
	case len(required) >= axes:
		k.block = setting{"block", "[" + strings.Join(required[:axes], ", ") + "]", ""}
	case bounds != nil:
		k.block = setting{"block", "[" + strings.Join(blockWithin(bounds[0], axes), ", ") + "]", "__launch_bounds__ allows " + bounds[0] + " threads"}
	}
	k.threads = setting{"threads", "[" + strings.Join(threads, ", ") + "]", "threads in all, not blocks"}
}

// blockWithin spreads at most so many threads over the axes.
func blockWithin(bound string, axes int) []string {
	block := slices.Repeat([]string{"1"}, axes)
	block[0] = bound
	if n, err := strconv.Atoi(bound); err == nil && axes > 1 && n >= 16 {
		block[0], block[1] = "16", strconv.Itoa(n/16)
	}
	return block
}
