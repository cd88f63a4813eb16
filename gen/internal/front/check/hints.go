package check

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/gen/internal/front/flow"
)

var (
	undefined      = regexp.MustCompile(`^undefined: (\S+)$`)
	undefinedName  = regexp.MustCompile(`^undefined: [^\s;]+`)
	continued      = regexp.MustCompile(`\n\s*`)
	complexForReal = regexp.MustCompile(`(complex\d+)\)? does not satisfy builtin\.`)
	typeSet        = regexp.MustCompile(`(does not satisfy) builtin\.(float|integer|number|numeric).*`)
	arrayForScalar = regexp.MustCompile(`^cannot use .* of type \[\d+\]\S+\) as \w+ value in assignment`)
	notAWord       = regexp.MustCompile(`does not satisfy builtin\.word.*`)
	notAnAddress   = regexp.MustCompile(`^in call to (atomic\w+), type .* does not match \*I`)
	declaredAt     = regexp.MustCompile(` \(declared at [^)]*\)`)
)

// reword fits a message of go/types to one line and to a kernel.
func (u *Unit) reword(message string) string {
	if match := undefined.FindStringSubmatch(message); match != nil {
		if u.Kernel.Arg(match[1]) != nil {
			return message + "; only the body sees the kernel's arguments, and functions and consts do not; pass it, or an element of it, to the function"
		}
		names := u.topLevelNames()
		for _, arg := range u.Kernel.Args {
			names = append(names, arg.Name.Text)
		}
		if u.lib.goFiles != nil {
			names = append(names, slices.Sorted(maps.Keys(u.lib.goFiles.Visible))...)
		}
		return message + cmp.Or(u.elsewhereHint(match[1]), u.undefinedHint(match[1], names))
	}
	if name, ok := strings.CutSuffix(message, " (built-in) must be called"); ok {
		return name + " is built in, and cannot be passed; wrap it in a function under funcs"
	}
	if match := notAnAddress.FindStringSubmatch(message); match != nil {
		return match[1] + " takes the address of an element, as in &t[k]"
	}
	if u.ByElement && arrayForScalar.MatchString(message) {
		message += "; in op: " + u.Kernel.Op.Text + " the body sees one element of each in, out and inout array"
	}
	message = notAWord.ReplaceAllString(oneLine(message), "is no integer of 32 or 64 bits, which atomic calls need; an accum argument takes floats too")
	if match := complexForReal.FindStringSubmatch(message); match != nil {
		return match[1] + " is complex, and this function needs a real number; use real, imag or package cmplx"
	}
	return typeSet.ReplaceAllString(message, "is no $2 type, which this function needs")
}

func oneLine(message string) string {
	return declaredAt.ReplaceAllString(continued.ReplaceAllString(message, "; "), "")
}

// elsewhereHint is for a name that the package of the Go files has, but does not show to bodies.
func (u *Unit) elsewhereHint(name string) string {
	files := u.lib.goFiles
	if files == nil {
		return ""
	} else if object := files.Own.Scope().Lookup(name); object != nil {
		return fmt.Sprintf("; it is declared in %s, so name that file under go", files.Place(object.Pos()).File)
	} else if imported, named := files.Imports[name]; imported != nil {
		return "; package " + imported.Path() + " " + unavailable
	} else if named {
		return "; the files under go mean different packages by that name"
	}
	return ""
}

// undefinedHint says what an undefined name may have been meant to be.
func (u *Unit) undefinedHint(name string, declared []string) string {
	for _, t := range elem.Types {
		if t.ComputedIn != "" && (t.Name == name || slices.Contains(t.Nicknames, name)) {
			return fmt.Sprintf("; %s is storage, and the body computes in %s", t.Name, t.ComputedIn)
		}
	}
	switch name {
	case "threadIdx", "blockIdx", "blockDim", "gridDim", "get_global_id", "get_local_id", "get_group_id":
		return "; the body runs once an item, whose number is index()"
	case "__syncthreads", "barrier":
		// A barrier joins neighbouring threads, as these do neighbouring items.
		joining := u.Ops.That(func(f flow.Flow) bool { return f.Allows(flow.Reductions) && !f.Optional && f.Along != flow.Column })
		return "; items do not wait for each other, so combine their values with " + joining.String()
	case "atomic_add", "atomic_inc", "atomicInc":
		return "; give the argument the form accum []T, and write c[k] += v"
	case "atomicMin", "atomicMax", "atomic_min", "atomic_max":
		return fmt.Sprintf("; give the argument the form accum []T, and write c[k] = %s(c[k], v)", strings.ToLower(name[len(name)-3:]))
	case "atomicXor", "atomic_xor":
		return "; give the argument the form accum []T, and write c[k] ^= v"
	case "atomicCAS", "atomic_cmpxchg":
		return "; write atomicCompareAndSwap, which tells whether it swapped"
	case "atomicExch", "atomic_xchg":
		return "; write atomicSwap"
	case "atomic":
		return "; atomicAdd, atomicLoad and the like are built in, with no package name"
	case "float", "double":
		return "; write float32 or float64"
	case "init":
		return "; Go keeps this name for itself, so give the function another"
	case "T":
		return "; give the kernel a type, such as type: float32"
	}
	builtin := append([]string{"min", "max", "len"}, builtins().names...)
	if hint := cFunctionHint(name, builtin); hint != "" {
		return hint
	}
	return diag.NearMiss(name, append(declared, builtin...))
}

// cNames holds the Go way to say words of C, CUDA and OpenCL.
var cNames = map[string]string{
	"fabs": "abs", "fmod": "mod", "rint": "roundToEven", "tgamma": "gamma", "fmin": "min", "fmax": "max", "mad": "fma", "popc": "onesCount", "popcll": "onesCount", "popcount": "onesCount",
	"clz": "leadingZeros", "clzll": "leadingZeros", "ctz": "trailingZeros", "select": "where",
	"float_as_uint": "float32bits", "as_uint": "float32bits", "uint_as_float": "float32frombits", "as_float": "float32frombits",
	"INFINITY": "inf[T]()", "HUGE_VAL": "inf[T]()", "uchar": "uint8", "short": "int16", "long": "int64", "size_t": "int",
}

// cFunctionHint sees through the spellings sqrtf, __expf and native_exp.
func cFunctionHint(name string, builtin []string) string {
	bare := strings.TrimPrefix(strings.TrimPrefix(name, "__"), "native_")
	for _, word := range []string{bare, strings.TrimSuffix(bare, "f")} {
		if usual, ok := cNames[word]; ok {
			return "; write " + usual
		}
		if slices.Contains(builtin, word) && bare != name {
			return "; write " + word + ", and math: fast for an approximate one"
		} else if slices.Contains(builtin, word) {
			return "; write " + word + ", which takes every float type"
		}
	}
	return ""
}

const cType = `(?:float|double|int|unsigned|long|short|char|bool|auto|size_t|u?int\d+_t|T)`

var cSyntax = []struct {
	pattern *regexp.Regexp
	hint    string
}{
	{regexp.MustCompile(`\bfor\s*\(.*;`), "write a loop as for i := 0; i < n; i++ {, or for i := range n {"},
	{regexp.MustCompile(`\bwhile\s*\(`), "Go has no while, write for condition {"},
	{regexp.MustCompile(`(^|[;{])\s*(const\s+)?` + cType + `\s+\w+\s*([=;\[,]|$)`), "declare a variable as v := x, or var v T"},
	{regexp.MustCompile(`\(` + cType + `\)\s*\w`), "write a conversion as float32(x)"},
	{regexp.MustCompile(`\bif\s*\([^{]*$`), "an if needs braces, as in if c { ... }"},
}

// syntaxHint gives the Go way to say what looks like C at a syntax error.
func syntaxHint(text string, at int) string {
	switch {
	case at >= len(text):
	case text[at] == '?':
		return "; Go has no ?: operator, write where(c, a, b)"
	case text[at] == 'f' && at > 0 && strings.ContainsRune("0123456789.", rune(text[at-1])):
		return "; Go constants take no f suffix"
	}
	at = min(at, len(text))
	line, _, _ := strings.Cut(text[strings.LastIndexByte(text[:at], '\n')+1:], "\n")
	line, _, _ = strings.Cut(line, "//")
	for _, habit := range cSyntax {
		if habit.pattern.MatchString(line) {
			return "; " + habit.hint
		}
	}
	return ""
}

// indexedElements finds each y[i] where the body sees the buffer y as one element.
func (u *Unit) indexedElements() (found []*ast.IndexExpr) {
	elements := map[types.Object]bool{}
	for i, arg := range u.Kernel.Args {
		if arg.PerItem() && len(u.SeenDims(arg)) == 0 {
			elements[u.Info.Defs[u.Body.Type.Params.List[i].Names[0]]] = true
		}
	}
	for n := range ast.Preorder(u.Body.Body) {
		if index, ok := n.(*ast.IndexExpr); ok {
			if name, _ := index.X.(*ast.Ident); elements[u.Info.Uses[name]] {
				found = append(found, index)
			}
		}
	}
	return found
}
