package draft

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// yaml also returns the line at which each kernel starts.
func (d *drafter) yaml() (_ string, starts []int) {
	var text strings.Builder
	text.WriteString("# Drafted by kerngen import. Check each line that says \"guess\", then run kerngen build.\n")
	for _, note := range d.notes {
		fmt.Fprintf(&text, "# %s\n", asComment(fmt.Sprintf("%s:%d: %s", ctext.Relative(d.folder, note.Pos.File), note.Pos.Line, note.Message)))
	}
	var records []string
	for _, k := range d.kernels {
		records = append(records, k.records...)
	}
	if records != nil {
		text.WriteString("funcs: |\n")
	}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(records))) {
		fmt.Fprintf(&text, "  type %s %s\n", name, strings.ReplaceAll(d.types[name], "\n", "\n  "))
	}
	text.WriteString("kernels:")
	line := strings.Count(text.String(), "\n") + 1
	for _, k := range d.kernels {
		part := "\n" + k.yaml(d.common(k))
		starts, line = append(starts, line+1), line+strings.Count(part, "\n")
		text.WriteString(part)
	}
	return text.String(), starts
}

// asComment keeps a text on one line that YAML can hold.
func asComment(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return ' '
	}, text)
}

// common lists what the command line gives each kernel.
func (d *drafter) common(k *kernel) (settings []setting) {
	list := func(items []string, spell func(string) string) string {
		quoted := make([]string, len(items))
		for i, item := range items {
			quoted[i] = strconv.Quote(spell(item))
		}
		return "[" + strings.Join(quoted, ", ") + "]"
	}
	if d.Include != nil {
		settings = append(settings, setting{key: "include", value: list(d.Include, func(path string) string { return ctext.Relative(d.folder, path) })})
	}
	if d.Defines != nil {
		var options []string
		for _, file := range k.files {
			options = append(options, file.key+": "+list(d.Defines, func(define string) string { return "-D" + define }))
		}
		settings = append(settings, setting{key: "options", value: "{" + strings.Join(options, ", ") + "}"})
	}
	return settings
}

func (k *kernel) yaml(common []setting) string {
	var text strings.Builder
	write := func(indent string, settings ...setting) {
		for _, s := range settings {
			if !slices.Contains(common, s) && (strings.ContainsAny(s.value, "#'") || asComment(s.value) != s.value || strings.Contains(s.value, ": ")) {
				s.value = strconv.Quote(s.value)
			}
			line := strings.TrimRight(indent+asComment(s.key)+": "+s.value, " ")
			if s.guess != "" {
				line = fmt.Sprintf("%-39s # guess: %s", line, asComment(s.guess))
			}
			if s.key != "" {
				text.WriteString(line + "\n")
			}
		}
	}
	section := func(key string, settings []setting) {
		if len(settings) > 0 {
			write("    ", setting{key: key})
			write("      ", settings...)
		}
	}
	write("  - ", setting{key: "name", value: k.name})
	write("    ", setting{key: "op", value: "source"}, k.generic)
	section("sizes", k.sizes)
	write("    ", k.files...)
	write("    ", common...)
	write("    ", k.arch, setting{"entry", k.entry, map[bool]string{true: "the enumerator"}[strings.Contains(k.entry, "{}")]})
	section("args", k.args)
	write("    ", k.block, k.threads, k.cluster)
	if k.obstacle != "" {
		return "  # Left out, since " + asComment(k.obstacle) + ":\n  #" + strings.ReplaceAll(strings.TrimSpace(text.String()), "\n  ", "\n  #") + "\n"
	}
	return text.String()
}
