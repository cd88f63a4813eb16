package render

import (
	"strings"
	"text/template"

	"github.com/Masterminds/sprig/v3"
)

// repeatable lists by name, so that a new release of sprig adds nothing unseen.
var repeatable = strings.Fields(`
	abbrev abbrevboth trunc trim upper lower title untitle substr repeat trimall trimAll trimSuffix trimPrefix nospace initials
	swapcase snakecase camelcase kebabcase wrap wrapWith contains hasPrefix hasSuffix quote squote cat indent nindent replace plural
	split splitList splitn join sortAlpha toString toStrings atoi int64 int float64 toDecimal duration
	seq until untilStep add1 add sub div mod mul add1f addf subf divf mulf biggest max min maxf minf ceil floor round
	default empty coalesce all any compact ternary fail fromJson toJson toPrettyJson toRawJson deepCopy deepEqual
	typeOf typeIs typeIsLike kindOf kindIs base dir clean ext isAbs urlParse urlJoin semver semverCompare
	b64enc b64dec b32enc b32dec sha1sum sha256sum sha512sum adler32sum
	tuple list append push prepend first rest last initial reverse uniq without has slice concat chunk
	dict get set unset hasKey pluck pick omit merge mergeOverwrite dig
	regexMatch regexFindAll regexFind regexReplaceAll regexReplaceAllLiteral regexSplit regexQuoteMeta`)

// RepeatableFuncs are those of sprig whose results depend on their arguments alone.
func RepeatableFuncs() template.FuncMap {
	all, funcs := sprig.TxtFuncMap(), template.FuncMap{}
	for _, name := range repeatable {
		funcs[name] = all[name]
		if strict := "must" + strings.ToUpper(name[:1]) + name[1:]; all[strict] != nil {
			funcs[strict] = all[strict]
		}
	}
	return funcs
}
