package ctext

import (
	"regexp"
	"slices"
)

// An object is a variable or a parameter, with as many axes as index its own memory.
type object struct {
	name    string
	axes    int
	pointer bool // what lies past those axes is other memory
}

func (v Variable) object() object {
	o := object{name: v.Name.Text, pointer: v.IsPointer()}
	for _, t := range v.Type {
		if t.Text == "[" {
			o.axes++
		}
	}
	return o
}

var (
	assignment      = regexp.MustCompile(`^\)?(\+\+|--|([-+*/%&|^]|<<|>>)?=([^=]|$))`)
	increment       = regexp.MustCompile(`(\+\+|--|"[=+]\w"\()\(?$`) // or an output of asm
	address         = regexp.MustCompile(`(^|[(,=)?:]|return)&\(?$|&\w+=$`)
	referenceResult = regexp.MustCompile(`&(\w+|operator\W+)\(`)
	binders         = []string{"atomic_ref", "swap"} // of the toolkit, which take references
	readers         = []string{"sizeof", "__ldg", "printf", "cudaMemcpyFromSymbol", "cudaMemcpyFromSymbolAsync", "cudaGetSymbolSize"}
)

// path follows the indexes and members after a mention. It gives their end, and the axes that are left.
func (o object) path(tokens []Token, at int) (end, axes int, member bool) {
	for end, axes = at+1, o.axes; ; {
		switch {
		case HasAt(tokens, end, "[") && closing(tokens, end) > 0:
			end, axes = closing(tokens, end)+1, axes-1
		case HasAt(tokens, end, ".", "->") && end+1 < len(tokens):
			end, axes, member = end+2, min(axes, 0), true
		default:
			return end, axes, member
		}
	}
}

// firstWrite finds where code changes an object, or hands it to something that may, or is -1.
// Unlike [Variable.MayWrite] it looks at members and into calls, for a likely answer rather than a safe one.
func (all routines) firstWrite(tokens []Token, o object, seen map[argument]bool) int {
	for _, at := range mentions(tokens, o.name) {
		end, axes, member := o.path(tokens, at)
		if o.pointer && (axes < 0 || member || HasAt(tokens, at-1, "*")) {
			continue
		}
		before, after := Join(tokens[max(at-3, 0):at]), Join(tokens[end:min(end+4, len(tokens))])
		if increment.MatchString(before) || assignment.MatchString(after) || member && HasAt(tokens, end, "(") ||
			all.lends(tokens, at, axes > 0 || address.MatchString(before), seen) {
			return at
		}
	}
	return -1
}

// lends reports whether a mention gives other code the means to write.
func (all routines) lends(tokens []Token, at int, byAddress bool, seen map[argument]bool) bool {
	arg, start := argumentAt(tokens, at), at
	for start > 0 && !HasAt(tokens, start-1, ";", "}") && !opensBlock(tokens, start-1) {
		start--
	}
	switch lead := tokens[start:at]; {
	case Has(lead, binders...), HasAt(lead, 0, "return") && referenceResult.MatchString(Join(tokens[:start])):
		return true
	case all[arg.callee] == nil:
		return byAddress && !slices.Contains(readers, arg.callee) && (arg.callee != "" || !Has(lead, "const"))
	}
	if seen[arg] {
		return false
	}
	seen[arg] = true
	return slices.ContainsFunc(all[arg.callee], func(r routine) bool {
		name, declared := r.param(arg.position)
		inner := object{name: name}
		if byAddress {
			inner.axes = 1
		}
		return !Has(declared, "const") && (byAddress || r.macro || Has(declared, "&")) && all.firstWrite(r.body, inner, seen) >= 0
	})
}

// opensBlock tells the brace of a block from that of an initialiser.
func opensBlock(tokens []Token, i int) bool {
	return tokens[i].Text == "{" && (i == 0 || HasAt(tokens, i-1, ")", ";", "{", "}", "else", "do", "const", "noexcept"))
}

// mayBind reports whether code that is not in the source could take the variable by reference.
func (v Variable) mayBind(tokens []Token) bool {
	return slices.ContainsFunc(mentions(tokens, v.Name.Text), func(at int) bool {
		end, _, _ := v.object().path(tokens, at)
		return tokens[at] != v.Name && HasAt(tokens, at-1, "(", ",", "{") && HasAt(tokens, end, ")", ",", "}")
	})
}
