package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
)

// A filesError sums up what is wrong with some files as a whole, which standard output has listed.
type filesError struct {
	error
	files []remark
}

type remark struct{ path, text string }

var (
	escapeMessage  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace
	escapeProperty = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C").Replace
)

// annotations repeats an error as the workflow commands of GitHub Actions, which takes paths from its workspace.
func annotations(err error, workspace string) string {
	file := func(path string) string {
		if way, err := filepath.Rel(realPath(workspace), filepath.Join(realPath(filepath.Dir(path)), filepath.Base(path))); err == nil {
			path = way
		}
		return escapeProperty(filepath.ToSlash(path))
	}
	var text strings.Builder
	var unplaced []string
	for line := range strings.SplitSeq(err.Error(), "\n") {
		if place := placed.FindStringSubmatch(line); place != nil {
			fmt.Fprintf(&text, "::error file=%s,line=%s,col=%s::%s\n", file(place[1]), place[2], place[3], escapeMessage(line[len(place[0]):]))
		} else {
			unplaced = append(unplaced, line)
		}
	}
	// GitHub shows only a step's first few annotations, so the advice goes before the files.
	if unplaced != nil {
		fmt.Fprintf(&text, "::error::%s\n", escapeMessage(strings.Join(unplaced, "\n")))
	}
	if about := (filesError{}); errors.As(err, &about) {
		for _, each := range about.files {
			fmt.Fprintf(&text, "::error file=%s::%s\n", file(each.path), escapeMessage(each.text))
		}
	}
	return text.String()
}
