package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

var (
	topKey   = regexp.MustCompile(`(?m)^["']?([^\s#"':-][^\s"':]*)["']?[ \t]*:[ \t]*(?:#.*)?(?:(\s*[-\[]\s*\{?\s*["']?\w+["']?:)|(on|off)\b)?`)
	opKey    = regexp.MustCompile(`(?m)(?:^[ \t-]*|[{,]\s*)["']?op["']?:\s*["']?(\w+)`)
	argsKey  = regexp.MustCompile(`\bargs["']?:`)
	firstKey = regexp.MustCompile(`^(?:\s|#.*\n|%.*\n|---|\{)*["']?kernels["']?\s*:`) // indented, or in JSON
)

// Resembles tells a spec, even one with mistakes, from other YAML. It does not
// parse, since neither a broken spec nor a Helm template would let it.
func Resembles(text string, ops []string) bool {
	if strings.Contains(text, "\x00") {
		return true // there is no telling, and the reader names the cause
	}
	suggestive, foreign := false, false
	for _, match := range topKey.FindAllStringSubmatch(text, -1) {
		key, listsMappings, isSwitch := match[1], match[2] != "", match[3] != ""
		meant := diag.Meant(key, []string{"kernels", "funcs", "version", "tests", "header"})
		if strings.EqualFold(key, "kernels") || key == "funcs" || meant == "kernels" && listsMappings {
			return true
		}
		suggestive = suggestive || meant == "kernels" || meant == "tests" && isSwitch
		foreign = foreign || meant == ""
	}
	hasOp := slices.ContainsFunc(opKey.FindAllStringSubmatch(text, -1), func(match []string) bool {
		return match[1] == SourceOp || slices.Contains(ops, match[1])
	})
	return suggestive && !foreign || firstKey.MatchString(text) || hasOp && argsKey.MatchString(text)
}
