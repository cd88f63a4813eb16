package ctext

import (
	"slices"
	"strings"
)

// A stretch is what some tokens declare, and what they do to the namespaces around them.
type stretch struct {
	decls      []Decl
	namespaces []namespace
	closes     int      // brackets that were open before it
	scopes     []string // that of its start, and then those that it leaves open
	unread     []Token
}

// A declReader reads declarations, and the macros that stand for whole ones or for the brackets of namespaces.
type declReader struct {
	macros *Macros
	bodies map[string]*stretch // nil for other macros
	depth  int
}

func newDeclReader(macros *Macros) *declReader {
	return &declReader{macros: macros, bodies: map[string]*stretch{}}
}

func (u *Unit) readDecls() ([]Decl, []namespace) {
	s := newDeclReader(u.Macros()).read(u.live())
	if rest := s.unread; HasAt(rest, 1, "(") && HasAt(rest, len(rest)-1, ")") && !Has(rest, ";", "{", "}") { // an unknown macro
		s.decls = append(s.decls, Decl{Tokens: rest, Scope: s.scope()})
	}
	return s.decls, s.namespaces
}

func (s *stretch) scope() string { return s.scopes[len(s.scopes)-1] }

func (s *stretch) close() {
	if len(s.scopes) == 1 {
		s.closes++
	}
	s.scopes = s.scopes[:max(len(s.scopes)-1, 1)]
}

// read stops where conditional code leaves brackets unbalanced.
func (r *declReader) read(tokens []Token) *stretch {
	s := &stretch{scopes: []string{""}, unread: tokens}
	for len(s.unread) > 0 && len(s.scopes) <= maxNesting {
		rest := s.unread
		if end := r.readCall(s); end >= 0 {
			s.unread = rest[end+1:]
			continue
		}
		end := Index(rest, ";", "{", "}")
		switch head := rest[:max(end, 0)]; {
		case end < 0:
			return s
		case rest[end].Text == "}":
			s.close()
		case rest[end].Text == "{" && Has(head, "namespace"):
			s.scopes = append(s.scopes, s.scope()+strings.TrimPrefix(Join(head[Index(head, "namespace")+1:])+"::", "::"))
			s.namespaces = append(s.namespaces, namespace{s.scope(), len(tokens) - len(rest) + end})
		case rest[end].Text == "{" && end >= 2 && head[end-1].Text == `"C"`:
			s.scopes = append(s.scopes, s.scope())
		default:
			d := Decl{Scope: s.scope()}
			if end = d.read(rest, end); end < 0 {
				return s
			}
			s.decls = append(s.decls, d)
		}
		s.unread = rest[end+1:]
	}
	return s
}

// readCall takes a leading macro that is no part of the declaration after it. It returns its last token, or -1.
func (r *declReader) readCall(s *stretch) int {
	tokens := s.unread
	definitions, end := r.macros.definitions[tokens[0].Text], 0
	if definitions == nil {
		return -1
	}
	var arguments [][]Token
	if definitions[0].TakesArguments {
		if !HasAt(tokens, 1, "(") || closing(tokens, 1) < 0 {
			return -1
		}
		end = closing(tokens, 1)
		arguments = splitCommas(tokens[2:end])
	}
	body := r.body(tokens[0].Text)
	if body != nil && (body.closes > 0 || len(body.scopes) > 1) {
		for range min(body.closes, maxNesting) {
			s.close()
		}
		outer := s.scope()
		for _, inner := range body.scopes[1:] {
			s.scopes = append(s.scopes, outer+scopeFor(inner, definitions, arguments))
		}
		return end
	}
	// A list such as FOR_EACH_TYPE(DEFINE) calls its argument.
	declares := func(argument []Token) bool { return len(argument) == 1 && r.body(argument[0].Text) != nil }
	if kernel := kernelMacro(tokens, r.macros); kernel >= 0 {
		end = kernel
	} else if body == nil && !slices.ContainsFunc(arguments, declares) {
		return -1
	}
	s.decls = append(s.decls, Decl{Tokens: tokens[:end+1], Scope: s.scope()})
	return end
}

// scopeFor puts a call's arguments into the namespaces that a macro opens. It is empty if only a compiler can tell them.
func scopeFor(scope string, definitions []Definition, arguments [][]Token) string {
	if len(definitions) > 1 || strings.Contains(scope, "#") {
		return ""
	}
	names := strings.Split(scope, "::")
	for i, name := range names {
		if at := slices.IndexFunc(definitions[0].Params, func(p []Token) bool { return Join(p) == name }); 0 <= at && at < len(arguments) {
			names[i] = Join(arguments[at])
		}
	}
	return strings.Join(names, "::")
}

// body is nil unless a macro leaves no declaration unfinished, in any of its definitions.
func (r *declReader) body(name string) *stretch {
	if known, asked := r.bodies[name]; asked || r.depth > maxNesting {
		return known
	}
	r.bodies[name] = nil // for a macro that names itself
	r.depth++
	defer func() { r.depth-- }()
	var whole *stretch
	for _, d := range r.macros.definitions[name] {
		switch s := r.read(d.Body); {
		case len(s.unread) > 0:
			return nil
		case whole != nil:
			whole.decls = append(whole.decls, s.decls...)
		case len(d.Body) > 0:
			whole = s
		}
	}
	r.bodies[name] = whole
	return whole
}

// declsOf lists the declarations in a macro's definitions, with a last one that the call must finish.
func (r *declReader) declsOf(name string) (decls []Decl) {
	for _, d := range r.macros.definitions[name] {
		s := r.read(d.Body)
		decls = append(decls, s.decls...)
		if last := (Decl{Tokens: s.unread}); len(s.decls) > 0 && last.instantiates() && !Has(last.Tokens, "{") {
			decls = append(decls, last)
		}
	}
	return decls
}
