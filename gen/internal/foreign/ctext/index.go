package ctext

// An index finds a unit's declarations by name.
type index struct {
	decls     map[string][]Decl // by what other code may call them
	unnamed   map[string][]Decl // those that are not functions, by each word in them
	kernels   map[string][]Decl
	overloads map[overloadKey][]Decl
	variables map[string][]Variable // on the device
	unmarked  map[string][]Variable // the others, such as all of OpenCL
	constants []Variable
	shared    bool
}

type overloadKey struct {
	name   string
	branch int
}

var deviceWords = []string{"__device__", "__managed__", "__constant__", "__shared__"}

func (u *Unit) readIndex() *index {
	x := &index{
		decls: map[string][]Decl{}, unnamed: map[string][]Decl{}, kernels: map[string][]Decl{},
		overloads: map[overloadKey][]Decl{}, variables: map[string][]Variable{}, unmarked: map[string][]Variable{},
	}
	x.constants, x.shared = u.variablesIn(u.Decls(), "__constant__"), Expands(u.Tokens, u.Macros(), "__shared__")
	for _, d := range u.Decls() {
		variables := u.variablesIn([]Decl{d}, deviceWords...)
		for _, v := range variables {
			x.variables[v.Name.Text] = append(x.variables[v.Name.Text], v)
		}
		if variables == nil && d.Name == "" && d.Template == nil && HasAt(d.Tokens, len(d.Tokens)-1, ";") && !Has(d.Tokens, "typedef", "using") {
			for _, v := range Declarators(d.Tokens[:len(d.Tokens)-1]) {
				if !HasAt(v.Type, len(v.Type)-1, "struct", "class", "union", "enum") {
					x.unmarked[v.Name.Text] = append(x.unmarked[v.Name.Text], v)
				}
			}
		}
		names := d.names()
		if d.Name == "" {
			for _, word := range mentioned(d.Tokens) {
				x.unnamed[word] = append(x.unnamed[word], d)
			}
		}
		if variables != nil { // only its initialisers are code, not its fellow declarators
			at := Index(d.Tokens, "=")
			if at < 0 {
				continue
			}
			d.Tokens = d.Tokens[at:]
		}
		for _, name := range names {
			x.decls[name] = append(x.decls[name], d)
		}
	}
	for _, d := range u.Kernels() {
		if x.kernels[d.Name] = append(x.kernels[d.Name], d); d.Scope != "" {
			x.kernels[d.Scope+d.Name] = append(x.kernels[d.Scope+d.Name], d)
		}
		x.kernels[d.Signature()] = append(x.kernels[d.Signature()], d)
		if key := (overloadKey{d.Scope + d.Name, u.branchAt(d.Body[0].Line)}); !Has(d.Tokens, "template") {
			x.overloads[key] = append(x.overloads[key], d)
		}
	}
	return x
}

// Constants lists the __constant__ variables.
func (u *Unit) Constants() []Variable { return u.index().constants }

// UsesShared reports whether any code declares __shared__ memory.
func (u *Unit) UsesShared() bool { return u.index().shared }

// VariablesNamed lists the variables on the device that have a bare name.
func (u *Unit) VariablesNamed(name string) []Variable { return u.index().variables[name] }
