package render

import "strings"

// indent lays C out by its brackets, so that neither templates nor printers have to.
func indent(source string) string {
	var out strings.Builder
	depth, continued := 0, false
	previous, gap := "", false
	for line := range strings.SplitSeq(source, "\n") {
		if line = strings.TrimSpace(line); line == "" {
			gap = previous != "" && !strings.HasSuffix(previous, "{")
			continue
		}
		code, _, _ := strings.Cut(line, "//")
		code = strings.TrimSpace(code)
		level := depth
		switch {
		case strings.HasPrefix(code, "}"):
			level, gap = level-1, false
		case strings.HasPrefix(code, "#") && !strings.HasPrefix(code, "#pragma"):
			level = 0
		case continued:
			level += 2
		}
		if gap {
			out.WriteString("\n")
		}
		out.WriteString(strings.Repeat("    ", max(level, 0)) + line + "\n")
		depth += strings.Count(code, "{") - strings.Count(code, "}")
		continued = strings.HasSuffix(code, "(") || strings.HasSuffix(code, ",")
		previous, gap = code, depth == 0 && code == "}"
		if previous == "" {
			previous = line
		}
	}
	return out.String()
}
