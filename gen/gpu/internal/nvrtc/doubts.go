package nvrtc

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	doubtMark     = regexp.MustCompile(`/\*kg_(host|body|end) ?(\w*)\*/`)
	lineDirective = regexp.MustCompile(`^#line (\d+) (".*")`)
)

// doubts are the declarations of a source that its generator has marked as perhaps the host's.
type doubts struct {
	source  []byte
	byPlace map[string][]*doubt // as a log names a line
	failed  []*doubt
}

type doubt struct {
	name             string
	start, body, end int // in the source; body is 0 if there is none, or no longer
	gone             bool
	cause            string // its first error
}

func findDoubts(source string) *doubts {
	all := &doubts{source: []byte(source), byPlace: map[string][]*doubt{}}
	var open *doubt
	file, number, offset := "kerngen.cu", 1, 0
	for line := range strings.Lines(source) {
		place := fmt.Sprintf("%s(%d)", file, number)
		if open != nil {
			all.byPlace[place] = append(all.byPlace[place], open)
		}
		for _, at := range doubtMark.FindAllStringSubmatchIndex(line, -1) {
			switch kind := line[at[2]:at[3]]; {
			case kind == "host":
				open = &doubt{name: line[at[4]:at[5]], start: offset + at[1]}
				all.byPlace[place] = append(all.byPlace[place], open)
			case open != nil && kind == "body":
				open.body = offset + at[1]
			case open != nil:
				open.end, open = offset+at[0], nil
			}
		}
		number, offset = number+1, offset+len(line)
		if match := lineDirective.FindStringSubmatch(line); match != nil {
			number, _ = strconv.Atoi(match[1])
			file, _ = strconv.Unquote(match[2])
		}
	}
	return all
}

func (all *doubts) text() string { return string(all.source) }

// leaveOut reports whether any of the errors lay in a doubt. A function loses its body first,
// so that a call of it is an error, and does not go to another overload.
func (all *doubts) leaveOut(log string) bool {
	changed := map[*doubt]bool{}
	for _, e := range errorLine.FindAllStringSubmatch(log, -1) {
		for _, d := range all.byPlace[e[1]+"("+e[2]+")"] {
			if changed[d] || d.gone || d.end == 0 || strings.Contains(e[0], "static assertion failed") {
				continue
			}
			if changed[d] = true; d.cause == "" {
				d.cause, all.failed = e[0], append(all.failed, d)
			}
			if d.body > 0 {
				blank(all.source[d.body:d.end])
				all.source[d.body], d.body = ';', 0
			} else {
				blank(all.source[d.start:d.end])
				d.gone = true
			}
		}
	}
	return len(changed) > 0
}

// blank keeps the lines and the directives.
func blank(text []byte) {
	offset, continued := 0, false
	for line := range strings.Lines(string(text)) {
		code := strings.TrimRight(line, "\r\n")
		isDirective := continued || strings.HasPrefix(strings.TrimSpace(line), "#")
		if continued = isDirective && strings.HasSuffix(code, `\`); !isDirective {
			copy(text[offset:], strings.Repeat(" ", len(code)))
		}
		offset += len(line)
	}
}

// withCauses leads a log with the error of a doubt that was needed after all, and so on.
func (all *doubts) withCauses(log string) string {
	for failed := slices.Clone(all.failed); ; {
		first := errorLine.FindString(log)
		i := slices.IndexFunc(failed, func(d *doubt) bool {
			return d.name != "" && (strings.Contains(first, `"`+d.name+`"`) || strings.Contains(first, fmt.Sprint(len(d.name), d.name)))
		})
		if i < 0 {
			return log
		}
		log = failed[i].cause + "\n" + log
		failed = slices.Delete(failed, i, i+1)
	}
}
