package source

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// withDoubts marks what may be the host's, as launch.SourceKernel describes. The names from outside are the entries and what the spec defines.
func withDoubts(u *ctext.Unit, outside []string) *ctext.Unit {
	needs, lines := u.Needs(outside), slices.Clone(u.Lines)
	var insertions []ctext.Token
	insert := func(at ctext.Token, text string) {
		insertions = append(insertions, ctext.Token{Text: text, Line: at.Line, Col: at.Col})
	}
	for _, doubt := range needs.Doubts {
		if insert(doubt.From, "/*kg_host "+identifier.FindString(doubt.Name)+"*/"); doubt.Body != nil {
			insert(*doubt.Body, "/*kg_body*/")
		}
		insert(doubt.To, "/*kg_end*/")
	}
	before, after := map[int][]ctext.Line{}, map[int][]ctext.Line{}
	for i, guard := range unfoundGuards(u, needs, outside) {
		before[i], after[i] = ownLines("#undef KG_NOT_FOUND"), slices.Concat(ownLines("#ifdef KG_NOT_FOUND"), []ctext.Line{guard}, ownLines("#endif"))
	}
	for _, e := range needs.HostErrors() {
		before[e.First], after[e.Last] = ownLines("#if %s", isMeant(e)), ownLines("#endif")
	}
	if insertions == nil && len(before) == 0 {
		return u
	}
	var marked []ctext.Line
	for i, line := range lines {
		text, next := []byte(nil), 0
		for ; len(insertions) > 0 && insertions[0].Line == i; insertions = insertions[1:] {
			text, next = append(append(text, line.Text[next:insertions[0].Col]...), insertions[0].Text...), insertions[0].Col
		}
		line.Text = string(text) + line.Text[next:]
		marked = append(append(append(marked, before[i]...), line), after[i]...)
	}
	return ctext.Scan(marked)
}

// isMeant is the condition under which an #error does not just come from the lack of the host's compiler,
// whose macros start with an underscore, or of a header.
func isMeant(e ctext.HostError) string {
	var terms []string
	for _, name := range e.Tested {
		if name != "__has_include" {
			terms = append(terms, "defined("+name+")")
		}
	}
	if !slices.ContainsFunc(e.Tested, func(name string) bool { return name[0] == '_' }) {
		terms = append(terms, "!defined(KG_LEFT_OUT)")
	}
	return cmp.Or(strings.Join(terms, " || "), "0")
}

// unfoundGuards has, by its line, an error for each header of the project's own whose lack could change a kernel without a word.
func unfoundGuards(u *ctext.Unit, needs *ctext.Needs, given []string) map[int]ctext.Line {
	includes := u.Unfound()
	if includes == nil {
		return nil
	}
	switches := slices.DeleteFunc(needs.Switches(), func(t ctext.Token) bool {
		return slices.Contains(given, t.Text) || slices.Contains(given, "D"+t.Text) || slices.Contains(given, "U"+t.Text)
	})
	guards := map[int]ctext.Line{}
	for _, d := range includes {
		for len(switches) > 0 && switches[0].Line < d.First {
			switches = switches[1:]
		}
		if len(switches) > 0 {
			tested := u.Lines[switches[0].Line]
			guards[d.First] = lineAt(u.Lines[d.First].Pos(), "#error %q", fmt.Sprintf(
				"kerngen: cannot find %s, which may define %s for %s:%d; list its folder under include, or put -U%[2]s under options",
				d.Header(), switches[0].Text, filepath.Base(tested.File), tested.Number))
		}
	}
	return guards
}
