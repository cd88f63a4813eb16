package ctext

import (
	"fmt"
	"strings"
)

// Print writes lines out, with the #line directives by which a compiler names
// the places where they were written. Files are named from a folder.
func Print(lines []Line, folder string) string {
	u := Scan(lines)
	// A directive in a skipped branch has no effect, so the count restarts after each.
	restarts := map[int]bool{}
	for _, d := range u.Directives {
		restarts[d.Last+1] = d.Name == "endif" || d.alternates()
	}
	var text strings.Builder
	var expected Line
	names := map[string]string{}
	for i, line := range lines {
		if restarts[i] {
			expected = Line{}
		}
		if line.File != "" && !u.Joined[i] && strings.TrimSpace(line.Text) != "" && (line.File != expected.File || line.Number != expected.Number) {
			if names[line.File] == "" {
				names[line.File] = Relative(folder, line.File)
			}
			fmt.Fprintf(&text, "#line %d %q\n", line.Number, names[line.File])
			expected = line
		}
		text.WriteString(line.Text + "\n")
		expected.Number++
	}
	return text.String()
}
