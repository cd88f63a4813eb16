package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/term"

	"github.com/kerngen/kerngen/internal/textfile"
)

func isTerminal(w io.Writer) bool {
	file, ok := w.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

var placed = regexp.MustCompile(`^(.+?):(\d+):(\d+): `)

// explain follows each line of an error that starts with a place by the text
// there, and a caret.
func explain(err error, colour bool) string {
	paint := func(code, text string) string {
		if colour {
			return "\x1b[" + code + "m" + text + "\x1b[0m"
		}
		return text
	}
	var text strings.Builder
	files := map[string][]string{}
	for line := range strings.SplitSeq(err.Error(), "\n") {
		place := placed.FindStringSubmatch(line)
		if place == nil || os.Getenv("KERNGEN_ERRORS") == "short" {
			text.WriteString(line + "\n")
			continue
		}
		text.WriteString(paint("1", place[0]) + paint("31", line[len(place[0]):]) + "\n")
		if _, read := files[place[1]]; !read {
			files[place[1]] = linesOf(place[1])
		}
		number, _ := strconv.Atoi(place[2])
		column, _ := strconv.Atoi(place[3])
		if lines := files[place[1]]; 1 <= number && number <= len(lines) {
			shown, indent := excerpt(lines[number-1], column)
			fmt.Fprintf(&text, "%s%s\n%s%s%s\n", paint("2", fmt.Sprintf("%5d | ", number)), shown, paint("2", "      | "), indent, paint("1;31", "^"))
		}
	}
	return text.String()
}

// linesOf is nil unless the path is a plain file of Unicode text. A pipe has been read already.
func linesOf(path string) []string {
	const largest = 16 << 20
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > largest {
		return nil
	}
	data, err := os.ReadFile(path)
	text := textfile.Decode(data)
	if err != nil || !utf8.ValidString(text) {
		return nil
	}
	return strings.Split(text, "\n")
}

// excerpt returns the part of a line around a column, and blanks that reach that column.
func excerpt(line string, column int) (shown, indent string) {
	const reach = 70
	chars := []rune(line)
	at := max(0, min(column-1, len(chars)))
	if len(chars) > at+reach {
		chars = append(chars[:at+reach], []rune("...")...)
	}
	if at > reach {
		chars, at = append([]rune("..."), chars[at-reach:]...), reach+len("...")
	}
	for i, char := range chars {
		blank := " "
		if char == '\t' {
			blank = "\t"
		} else if !unicode.IsGraphic(char) {
			chars[i] = unicode.ReplacementChar
		}
		if i < at {
			indent += blank
		}
	}
	return string(chars), indent
}
