package ctext

import (
	"slices"
	"strings"
)

const hasInclude = "__has_include"

// settle respells the tests in a directive that the compiler would answer wrongly, as it sees no local file and is not nvcc.
// It returns the directive's lines.
func (in *Includer) settle(h *header, path string, d Directive) []Line {
	var edits []edit
	defines := d.Name == "define" && len(d.Rest) > 0
	for i, t := range d.Rest {
		// A macro would reach the toolkit's headers, which then take NVRTC for nvcc. A file that knows both can tell them apart.
		if t.Text == "__NVCC__" && in.Lenient && !h.knowsNVRTC && (i > 0 || !defines) {
			edits = append(edits, edit{d.Rest[i : i+1], "__CUDACC__"})
		}
		if !in.headerTests[t.Text] || !HasAt(d.Rest, i+1, "(") || closing(d.Rest, i+1) < 0 || defines && i == 0 {
			continue
		}
		test := d.Rest[i : closing(d.Rest, i+1)+1]
		switch name, quoted, ok := headerName(test[2 : len(test)-1]); {
		case !ok && defines:
			in.headerTests[d.Rest[0].Text] = true
		case !ok:
			in.Errs.Addf(h.Lines[d.First].Pos(), "a test for a header that a macro names cannot be followed; name the file itself")
		case in.find(name, quoted, path) != "", !in.Lenient && slices.Contains(standard, name):
			edits = append(edits, edit{test, "1"})
		case in.Lenient: // it may be installed; in quotes, the working folder would be searched too
			edits = append(edits, edit{test, t.Text + "(<" + name + ">)"})
		default:
			edits = append(edits, edit{test, "0"})
		}
	}
	lines := slices.Clone(h.Lines[d.First : d.Last+1])
	for _, e := range slices.Backward(edits) {
		e.apply(lines, d.First)
	}
	return lines
}

// headerName reads "name" or <name>.
func headerName(tokens []Token) (name string, quoted, ok bool) {
	written := Join(tokens)
	name = strings.Trim(written, `"<>`)
	return name, strings.HasPrefix(written, `"`), name != written
}

// An edit puts a text in the place of some tokens.
type edit struct {
	tokens []Token
	text   string
}

// apply changes lines, of which the first has the index first. It moves what follows on a line, so edits go from the last.
func (e edit) apply(lines []Line, first int) {
	for i, t := range slices.Backward(e.tokens) {
		line, text := &lines[t.Line-first], ""
		if i == 0 {
			text = e.text
		}
		line.Text = line.Text[:t.Col] + text + line.Text[min(t.Col+len(t.Text), len(line.Text)):]
	}
}

// Sought lists the headers that a condition asks the compiler about, since none of them is local.
func (d Directive) Sought() (headers []string) {
	for i := range d.Rest {
		if end := d.soughtAt(i); end > 0 {
			headers = append(headers, Join(d.Rest[i+2:end-1]))
		}
	}
	return headers
}

// soughtAt finds the end of a (<name>) that starts at a token, or is -1.
func (d Directive) soughtAt(i int) int {
	if d.tests() && HasAt(d.Rest, i, "(") && HasAt(d.Rest, i+1, "<") && HasAt(d.Rest, closing(d.Rest, i)-1, ">") {
		return closing(d.Rest, i)
	}
	return -1
}

// Tested lists the macros that a condition names.
func (d Directive) Tested() (names []Token) {
	for i := 0; i < len(d.Rest) && d.tests(); i++ {
		if t := d.Rest[i]; t.IsName() && t.Text != "defined" && inTests[t.Text] == "" {
			names = append(names, t)
		}
		i = max(i, d.soughtAt(i))
	}
	return names
}
