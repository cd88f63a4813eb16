package draft

import (
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/gen/internal/foreign/ctext"
)

// A cType is a parameter's type, taken apart.
type cType struct {
	name              string // without qualifiers
	element           string // as a spec writes it; empty if it is not known
	lanes             string // of a vector
	depth             int    // of pointers
	isConst, function bool
	local, inConstant bool
	record            *typeName // if it is a struct of the source
}

var elements = func() map[string]string {
	byCName := map[string]string{"T": "T"}
	for _, t := range elem.Types {
		for _, name := range t.CNames {
			byCName[name] = t.Name
		}
	}
	return byCName
}()

var (
	sizedInteger = regexp.MustCompile(`^(u?int(?:8|16|32|64))_t$`)
	vectorType   = regexp.MustCompile(`^(.*?)(2|3|4|8|16)$`)
	qualifiers   = strings.Fields("volatile restrict __restrict __restrict__ global __global private __private signed struct enum std :: " +
		"extern static __device__ __managed__ __shared__ __constant__ __grid_constant__ ;")
)

// maxExpansion is how many tokens of typedefs are put into one type.
const maxExpansion = 1024

// expand puts in typedefs. A type reads from its element outwards, with [] for any array and () for a function.
func (r *reader) expand(tokens []ctext.Token, own map[string]string) (words []string, record *typeName) {
	left := maxExpansion
	var add func(tokens []ctext.Token, scope string, depth int)
	add = func(tokens []ctext.Token, scope string, depth int) {
		if open, end := ctext.Grouped(tokens); open >= 0 && depth < 16 {
			add(tokens[:open], scope, depth+1)
			words = append(words, map[string]string{"[": "[]", "(": "()"}[tokens[end+1].Text])
			add(tokens[open+1:end], scope, depth+1)
			return
		}
		qualified := ""
		for i, t := range tokens {
			if t.Text == "::" || ctext.HasAt(tokens, i+1, "::") && t.Text != "const" {
				qualified += t.Text
				continue
			}
			switch named := r.names.find(qualified+t.Text, scope); {
			case t.Text == "[":
				words = append(words, "[]")
				return
			case own[t.Text] != "":
				words = append(words, strings.Fields(own[t.Text])...)
			case named != nil && named.isStruct:
				words, record = append(words, t.Text), named
			case named != nil && depth < 16 && len(named.tokens) <= left:
				left -= len(named.tokens)
				add(named.tokens, named.scope, depth+1)
			default:
				words = append(words, t.Text)
			}
			qualified = ""
		}
	}
	add(tokens, r.scope, 0)
	return words, record
}

// typeOf reads a type. A template's own names stand for what own says.
func (r *reader) typeOf(tokens []ctext.Token, own map[string]string) (t cType) {
	unsigned, array := "", false
	words, record := r.expand(tokens, own)
	for _, word := range words {
		switch {
		case word == "*":
			t.depth, array = t.depth+1, false
		case word == "[]":
			array = true
		case word == "()":
			t.function = true
		case word == "const":
			t.isConst = t.isConst || t.depth == 0
		case word == "unsigned":
			unsigned = "u"
		case strings.TrimPrefix(word, "__") == "local":
			t.local = true
		case strings.TrimPrefix(word, "__") == "constant":
			t.inConstant = true
		case !slices.Contains(qualifiers, word) && (word != "int" || t.name == "") && len(t.name) < maxExpansion:
			t.name += word
		}
	}
	if array { // only the outermost is passed as a pointer; the others are rows of elements
		t.depth++
	}
	if t.name == "" {
		t.name = "int"
	}
	if t.name = unsigned + t.name; record != nil && record.name == t.name {
		t.record = record
	}
	if t.element = elements[t.name]; sizedInteger.MatchString(t.name) {
		t.element = strings.TrimSuffix(t.name, "_t")
	} else if parts := vectorType.FindStringSubmatch(t.name); t.element == "" && parts != nil {
		t.element, t.lanes = elements[parts[1]], parts[2]
	}
	return t
}
