package ctext

import (
	"regexp"
	"slices"

	"github.com/kerngen/kerngen/gen/internal/diag"
)

// An Input is a variable on the device whose value must come from the host.
type Input struct {
	Variable
	Space    string   // __device__, __managed__ or __constant__
	Declared diag.Pos // where it is
	Set      diag.Pos // where host code sets it; no File if it just lacks an initialiser
	Changed  bool     // device code writes it too, but never starts it afresh
}

// Unfillable says what the variable is if no argument can be copied to it, and is else empty.
func (in Input) Unfillable() string {
	switch {
	case in.IsPointer():
		return "a pointer"
	case in.Space == "__managed__": // NVRTC cannot name its address
		return "managed memory"
	}
	return ""
}

// setters are the runtime's ways to a variable's memory, with the place of the variable among their arguments.
var setters = map[string]int{"cudaMemcpyToSymbol": 0, "cudaMemcpyToSymbolAsync": 0, addressGetter: 1, "cudaGraphAddMemcpyNodeToSymbol": 4}

const addressGetter = "cudaGetSymbolAddress"

// Settable lists the variables on the device that host code could set.
func (u *Unit) Settable() []Variable {
	return u.variablesIn(u.Decls(), "__device__", "__managed__", "__constant__")
}

// Inputs lists those that an entry reaches. The unit must still have its host code.
func (u *Unit) Inputs(entry string) (inputs []Input) {
	_, variables := u.Reach(entry)
	if variables == nil {
		return nil
	}
	use := u.hostUse()
	if u.KernelsNamed(entry) == nil {
		use = u.readHostUse(entry)
	}
	for _, v := range variables {
		if in, ok := use.inputs[v.Name]; ok {
			inputs = append(inputs, in)
		}
	}
	return inputs
}

// A hostUse tells how host and device code share the variables on the device.
type hostUse struct {
	inputs map[Token]Input // by the names in their declarations

	routines     *routines
	host, device map[string][]mention // less those of a local namesake
	anywhere     Use                  // also past the last declaration that can be read
}

func (u *Unit) readHostUse(entry string) *hostUse {
	host, device := u.splitHost(entry)
	code := [][]Token{u.live()}
	for _, d := range u.Definitions() {
		code = append(code, d.Body)
	}
	h := &hostUse{inputs: map[Token]Input{}, routines: u.routines(), host: u.mentionsIn(host), device: u.mentionsIn(device), anywhere: UseIn(code...)}
	h.anywhere.references = slices.ContainsFunc(device, func(d Decl) bool { return Has(d.Tokens[:max(Index(d.Tokens, "{"), 0)], "&") })
	macros := u.Macros()
	for _, v := range u.Settable() {
		namesakes := u.index().variables[v.Name.Text]
		if v.IsConst() && v.Initialised || Expands(v.Type, macros, "__shared__") ||
			Has(v.Type, "extern") && slices.ContainsFunc(namesakes, func(w Variable) bool { return !Has(w.Type, "extern") }) {
			continue
		}
		in := Input{Variable: v, Space: "__device__", Declared: u.Lines[v.Name.Line].Pos()}
		for _, space := range []string{"__managed__", "__constant__"} {
			if Expands(v.Type, macros, space) {
				in.Space = space
			}
		}
		if first, known := h.inputs[namesakes[0].Name]; known {
			in.Set, in.Changed = first.Set, first.Changed
			if first.Set.File != "" || !v.Initialised {
				h.inputs[v.Name] = in
			}
		} else if h.judge(u, &in) {
			h.inputs[v.Name] = in
		}
	}
	return h
}

// judge reports whether a variable is an input, and fills in why.
func (h *hostUse) judge(u *Unit, in *Input) bool {
	v := in.Variable
	writes := h.writes(h.device, v)
	if in.Changed = len(writes) > 0 && in.Space != "__constant__"; in.Changed && restarts(writes, v) {
		return false
	}
	set := h.settersOf(v.Name.Text, in.Changed)
	if set == nil && in.Space == "__managed__" {
		set = h.writes(h.host, v)
	}
	if len(set) > 0 {
		in.Set = u.Lines[set[0].tokens[set[0].at].Line].Pos()
		return true
	}
	// With no setter to point to, it must be plain that nothing writes it.
	return !in.Changed && !v.Initialised && (in.Space == "__constant__" || !h.anywhere.MayWrite(v) && !h.anywhere.mayBind(v))
}

// mentionsIn finds the device's variables in some declarations, and in the macros that they use.
func (u *Unit) mentionsIn(decls []Decl) map[string][]mention {
	found, variables, macros := map[string][]mention{}, u.index().variables, u.Macros()
	var used []string
	add := func(tokens []Token, counts func(name string) bool) {
		for at, t := range tokens {
			if variables[t.Text] != nil && counts(t.Text) && !HasAt(tokens, at-1, ".", "->") {
				found[t.Text] = append(found[t.Text], mention{tokens, at})
			}
		}
	}
	for _, d := range decls {
		uses := map[string]bool{}
		for _, t := range d.uses() {
			uses[t.Text], used = true, append(used, t.Text)
		}
		for _, v := range u.variablesIn([]Decl{d}, deviceWords...) {
			delete(uses, v.Name.Text)
		}
		add(d.Tokens, func(name string) bool { return uses[name] })
	}
	reached := closure(used, func(name string) []string { return texts(macros.Bodies[name]) })
	for _, d := range u.Definitions() {
		add(d.Body, func(string) bool { return reached[d.Name] })
	}
	return found
}

func (h *hostUse) writes(code map[string][]mention, v Variable) []mention {
	o := v.object()
	return slices.DeleteFunc(slices.Clone(code[o.name]), func(m mention) bool { return !h.routines.writes(m, o) })
}

// restarts reports whether device code can stand in for the host: it clears the
// variable, or one function assigns to it what another changes.
func restarts(writes []mention, v Variable) bool {
	several := slices.ContainsFunc(writes, func(m mention) bool { return m.tokens[0] != writes[0].tokens[0] })
	return slices.ContainsFunc(writes, func(m mention) bool {
		end, _, _ := v.object().path(m.tokens, m.at)
		rest := m.tokens[end:min(end+maxLookBack, len(m.tokens))]
		if rest = rest[:max(Index(rest, ";"), 0)]; !HasAt(rest, 0, "=") {
			return slices.Contains([]string{"memset", "atomicExch"}, argumentAt(m.tokens, m.at).callee)
		}
		return zero.MatchString(Join(rest[1:])) || several && !Has(rest, v.Name.Text) && !HasAt(rest, 1, "true", "1")
	})
}

var zero = regexp.MustCompile(`^(false|\{0?\}|0\.?0*[fFuUlL]*)$`)

// settersOf finds where a variable is given to one of the setters. The address of one
// that the device changes is mostly taken to read it, so that counts only beside cudaMemset.
func (h *hostUse) settersOf(name string, changed bool) []mention {
	clears := h.anywhere.places["cudaMemset"] != nil || h.anywhere.places["cudaMemsetAsync"] != nil
	// Old code names the variable in a string.
	for _, m := range slices.Concat(h.anywhere.of(name), h.anywhere.of(`"`+name+`"`)) {
		arg := argumentAt(m.tokens, m.at)
		for setter := range setters {
			if (setter != addressGetter || !changed || clears) && h.routines.sets(arg, setter) {
				return []mention{m}
			}
		}
	}
	return nil
}

// sets reports whether an argument is a setter's variable, or is passed on as that.
func (all *routines) sets(arg argument, setter string) bool {
	return arg == argument{setter, setters[setter]} || all.follow(question{argument: arg, setter: setter}, func(r routine) bool {
		name, _ := r.param(arg.position)
		return slices.ContainsFunc(r.use().of(name), func(m mention) bool { return all.sets(argumentAt(m.tokens, m.at), setter) })
	})
}
