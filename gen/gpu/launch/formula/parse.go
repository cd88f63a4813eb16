package formula

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const (
	tightest = 5
	// MaxLength is the most bytes that Parse reads, which bounds the depth of recursion.
	MaxLength = 1 << 16
)

var precedence = map[string]int{
	"||": 1, "&&": 2,
	"==": 3, "!=": 3, "<": 3, "<=": 3, ">": 3, ">=": 3,
	"+": 4, "-": 4, "|": 4, "^": 4,
	"*": 5, "/": 5, "%": 5, "<<": 5, ">>": 5, "&": 5,
}

// arity holds each function's operand count; 0 means one or more.
var arity = map[string]int{"min": 0, "max": 0, "where": 3, "ceildiv": 2, "ceilpow2": 1, "floorpow2": 1, "$cuts": 5}

var (
	tokenPattern = regexp.MustCompile(`\$?[\pL_][\pL\p{Nd}_]*|[0-9][\w.]*|\|\||&&|<<|>>|[=!<>]=|\S`)
	namePattern  = regexp.MustCompile(`^\$?[\pL_]`)
)

// ErrTooLong is the error of Parse for a text that it does not read.
var ErrTooLong = fmt.Errorf("expression is longer than %d bytes", MaxLength)

// Parse reads a formula.
func Parse(text string) (*Formula, error) {
	if len(text) > MaxLength {
		return nil, ErrTooLong
	}
	p := &parser{tokens: tokenPattern.FindAllString(text, -1)}
	f, err := p.binary(1)
	if err == nil && len(p.tokens) > 0 {
		return nil, fmt.Errorf("unexpected %q", p.tokens[0])
	}
	return f, err
}

type parser struct{ tokens []string }

func (p *parser) accept(token string) bool {
	if len(p.tokens) == 0 || p.tokens[0] != token {
		return false
	}
	p.tokens = p.tokens[1:]
	return true
}

func (p *parser) binary(level int) (*Formula, error) {
	left, err := p.operand()
	for err == nil && len(p.tokens) > 0 && precedence[p.tokens[0]] >= level {
		op := p.tokens[0]
		p.accept(op)
		var right *Formula
		right, err = p.binary(precedence[op] + 1)
		left = &Formula{op: op, operands: []*Formula{left, right}}
	}
	return left, err
}

func (p *parser) operand() (*Formula, error) {
	if len(p.tokens) == 0 {
		return nil, errors.New("expression ends too soon")
	}
	token := p.tokens[0]
	p.accept(token)
	switch {
	case token == "!":
		operand, err := p.operand()
		return &Formula{op: "!", operands: []*Formula{operand}}, err
	case token == "-":
		operand, err := p.operand()
		return &Formula{op: "-", operands: []*Formula{{}, operand}}, err
	case token == "(":
		inner, err := p.binary(1)
		if err == nil && !p.accept(")") {
			err = errors.New(`missing ")"`)
		}
		return inner, err
	case token[0] >= '0' && token[0] <= '9':
		return number(token)
	case !namePattern.MatchString(token):
		return nil, fmt.Errorf("unexpected %q", token)
	case p.accept("("):
		return p.call(token)
	}
	return &Formula{name: token}, nil
}

func number(token string) (*Formula, error) {
	if len(token) > 1 && token[0] == '0' && strings.ContainsRune("0123456789_", rune(token[1])) {
		return nil, fmt.Errorf("%s has a leading zero, which could mean octal", token)
	}
	value, err := strconv.ParseInt(token, 0, 64)
	if err != nil {
		return nil, fmt.Errorf("%s is not a 64-bit integer", token)
	}
	return &Formula{value: value}, nil
}

func (p *parser) call(function string) (*Formula, error) {
	want, ok := arity[function]
	if !ok {
		return nil, fmt.Errorf("unknown function %s", function)
	}
	f := &Formula{op: function}
	for more := true; more; more = p.accept(",") {
		operand, err := p.binary(1)
		if err != nil {
			return nil, err
		}
		f.operands = append(f.operands, operand)
	}
	if !p.accept(")") {
		return nil, errors.New(`missing ")"`)
	}
	if want != 0 && len(f.operands) != want {
		return nil, fmt.Errorf("%s takes %d operands, not %d", function, want, len(f.operands))
	}
	if want != 0 {
		return f, nil
	}
	// Pairs can be printed as C macros.
	nested := f.operands[0]
	for _, operand := range f.operands[1:] {
		nested = &Formula{op: function, operands: []*Formula{nested, operand}}
	}
	return nested, nil
}
