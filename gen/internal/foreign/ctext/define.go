package ctext

// A Definition is a #define.
type Definition struct {
	Name           string
	TakesArguments bool
	Params         [][]Token
	Body           []Token
	First, Last    int // indexes of lines
	Conditional    bool
}

func (u *Unit) readDefinitions() (definitions []Definition) {
	depth := 0
	for _, d := range u.Directives {
		if d.opens() {
			depth++
		} else if d.Name == "endif" {
			depth--
		}
		if d.Name != "define" || len(d.Rest) == 0 {
			continue
		}
		found := Definition{Name: d.Rest[0].Text, Body: d.Rest[1:], First: d.First, Last: d.Last, Conditional: depth != 0}
		if HasAt(d.Rest, 1, "(") && d.Rest[0].touches(d.Rest[1]) {
			if end := closing(d.Rest, 1); end > 0 {
				found.TakesArguments, found.Params, found.Body = true, splitCommas(d.Rest[2:end]), d.Rest[end+1:]
			}
		}
		definitions = append(definitions, found)
	}
	return definitions
}
