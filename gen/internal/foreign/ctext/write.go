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

// An access is what a mention does with an object, as far as the tokens around it tell.
type access struct {
	changes   bool // it is assigned to, incremented or has a method called
	byAddress bool // it stands for its address, or for that of a part
	member    bool
	beyond    bool // what is meant is the memory that it points to
}

func (o object) access(m mention) access {
	end, axes, member := o.path(m.tokens, m.at)
	before, after := Join(m.tokens[max(m.at-3, 0):m.at]), Join(m.tokens[end:min(end+4, len(m.tokens))])
	return access{
		changes:   increment.MatchString(before) || assignment.MatchString(after) || member && HasAt(m.tokens, end, "("),
		byAddress: axes > 0 || address.MatchString(before),
		member:    member,
		beyond:    o.pointer && (axes < 0 || member || HasAt(m.tokens, m.at-1, "*")),
	}
}

// MayWrite is the safe answer: it is false only if the code plainly does no more than read the variable.
func (use Use) MayWrite(v Variable) bool {
	o := v.object()
	return slices.ContainsFunc(use.places[o.name], func(m mention) bool {
		a := o.access(m)
		return m.tokens[m.at] != v.Name &&
			(a.changes || a.byAddress || a.member && !a.beyond || use.references && HasAt(m.tokens, m.at-1, "(", ","))
	})
}

// writes is the likely answer, for which it looks into calls: whether a mention changes an object, or hands it to something that may.
func (all *routines) writes(m mention, o object) bool {
	a := o.access(m)
	return !a.beyond && (a.changes || all.lends(m.tokens, m.at, a.byAddress))
}

// lends reports whether a mention gives other code the means to write.
func (all *routines) lends(tokens []Token, at int, byAddress bool) bool {
	arg, start := argumentAt(tokens, at), at
	for start > max(0, at-maxLookBack) && !HasAt(tokens, start-1, ";", "}") && !opensBlock(tokens, start-1) {
		start--
	}
	switch lead := tokens[start:at]; {
	case Has(lead, binders...), HasAt(lead, 0, "return") && givesReference(tokens[:start]):
		return true
	case all.named[arg.callee] == nil:
		return byAddress && !slices.Contains(readers, arg.callee) && (arg.callee != "" || !Has(lead, "const"))
	}
	return all.follow(question{argument: arg, byAddress: byAddress}, func(r routine) bool {
		name, declared := r.param(arg.position)
		inner := object{name: name}
		if byAddress {
			inner.axes = 1
		}
		return !Has(declared, "const") && (byAddress || r.macro || Has(declared, "&")) &&
			slices.ContainsFunc(r.use().of(name), func(m mention) bool { return all.writes(m, inner) })
	})
}

// givesReference looks for the head of such a function at either end of the code before a return.
func givesReference(code []Token) bool {
	n := min(len(code), maxLookBack)
	return slices.ContainsFunc([][]Token{code[:n], code[len(code)-n:]}, func(tokens []Token) bool {
		return Has(tokens, "&") && referenceResult.MatchString(Join(tokens))
	})
}

// opensBlock tells the brace of a block from that of an initialiser.
func opensBlock(tokens []Token, i int) bool {
	return tokens[i].Text == "{" && (i == 0 || HasAt(tokens, i-1, ")", ";", "{", "}", "else", "do", "const", "noexcept"))
}

// mayBind reports whether code that is not in the source could take the variable by reference.
func (use Use) mayBind(v Variable) bool {
	return slices.ContainsFunc(use.of(v.Name.Text), func(m mention) bool {
		end, _, _ := v.object().path(m.tokens, m.at)
		return m.tokens[m.at] != v.Name && HasAt(m.tokens, m.at-1, "(", ",", "{") && HasAt(m.tokens, end, ")", ",", "}")
	})
}
