package source

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"
)

const (
	maxValueBytes = 64 << 20 // over all the strings and lists that a template's functions make
	maxValueDepth = 100
	maxWork       = 256 << 20 // bytes, over all that they read
	elementBytes  = 16        // what each element of a list or dict counts for
	maxCount      = 1 << 20
)

var errTooLarge = fmt.Errorf("the template's values take more than %d MiB", maxValueBytes>>20)

// A size is that of a value written out in full, however much its parts are shared.
type size struct{ bytes, elements int }

func (s *size) add(v reflect.Value, depth int) {
	if s.bytes > maxValueBytes {
		panic(errTooLarge)
	} else if depth > maxValueDepth {
		panic(fmt.Errorf("a value holds itself, or is nested more than %d deep", maxValueDepth))
	}
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	s.bytes, s.elements = s.bytes+elementBytes, s.elements+1
	switch v.Kind() {
	case reflect.String:
		s.bytes += v.Len()
	case reflect.Slice:
		for i := range v.Len() {
			s.add(v.Index(i), depth+1)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			s.add(key, depth+1)
			s.add(value, depth+1)
		}
	case reflect.Struct:
		for i := range v.NumField() {
			s.add(v.Field(i), depth+1)
		}
	}
}

// shallow are the functions that do not look inside the elements of their arguments.
var shallow = strings.Fields("list tuple append push prepend first last rest initial slice get set unset hasKey default empty coalesce ternary kindOf kindIs typeOf typeIs")

// A budget is what a template's functions have used. A template turns their panics into errors.
type budget struct{ made, work int }

// bounded makes functions fail before they read or make too much. It includes those of text/template that print values.
func bounded(funcs template.FuncMap) template.FuncMap {
	funcs["print"], funcs["printf"], funcs["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	funcs["html"], funcs["js"], funcs["urlquery"] = template.HTMLEscaper, template.JSEscaper, template.URLQueryEscaper
	funcs["eq"], funcs["ne"] = equalsAny, func(a, b any) bool { return !equalsAny(a, b) }
	b := new(budget)
	for name, function := range funcs {
		inner, plain := reflect.ValueOf(function), name
		if rest, strict := strings.CutPrefix(name, "must"); strict {
			plain = strings.ToLower(rest[:1]) + rest[1:]
		}
		call, deep := inner.Call, !slices.Contains(shallow, plain)
		if inner.Type().IsVariadic() {
			call = inner.CallSlice
		}
		funcs[name] = reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
			if deep {
				b.admit(plain, args)
			}
			if strings.HasPrefix(plain, "merge") {
				args[1] = reflect.ValueOf(unshared(args[1].Interface()))
			}
			results := call(args)
			if b.made += bytesOf(results[0]); b.made > maxValueBytes {
				panic(errTooLarge)
			}
			return results
		}).Interface()
	}
	return funcs
}

// admit foresees what a call reads and makes, where that is more than the sum of its arguments.
func (b *budget) admit(name string, args []reflect.Value) {
	sizes := make([]size, len(args))
	for i, arg := range args {
		sizes[i].add(arg, 0)
		b.work += sizes[i].bytes
	}
	made := 0
	switch name {
	case "until", "untilStep", "seq", "repeat", "indent", "nindent", "chunk":
		checkCounts(args)
	case "uniq":
		b.work += sizes[0].elements * sizes[0].bytes / elementBytes
	case "without":
		b.work += sizes[0].elements * sizes[1].bytes / elementBytes
	case "split", "splitn", "splitList":
		made = strings.Count(args[len(args)-1].String(), args[0].String()) * 2 * elementBytes
	case "fromJson":
		made = args[0].Len() * elementBytes
	case "join":
		made = args[0].Len() * sizes[1].elements
	case "replace":
		made = strings.Count(args[2].String(), args[0].String()) * args[1].Len()
	case "wrapWith":
		made = args[1].Len() * args[2].Len() / max(1, int(args[0].Int()))
	case "regexReplaceAll", "regexReplaceAllLiteral":
		made = sizes[1].bytes * args[2].Len()
		fallthrough
	case "regexMatch", "regexFind", "regexFindAll", "regexSplit":
		b.work += args[0].Len() * args[1].Len()
	case "printf":
		made = printedBytes(args[0].String(), sizes[1])
	}
	if made > maxValueBytes {
		panic(errTooLarge)
	} else if b.work > maxWork {
		panic(fmt.Errorf("the template's functions read more than %d MiB", maxWork>>20))
	}
}

var (
	verb   = regexp.MustCompile(`%[-+# \d.*\[\]]*.`)
	digits = regexp.MustCompile(`\d+`)
)

// printedBytes bounds what printf adds by padding its arguments, or by repeating them.
func printedBytes(format string, args size) (bytes int) {
	for _, found := range verb.FindAllString(format, -1) {
		if strings.HasSuffix(found, "p") {
			panic(errors.New("%p prints an address, which differs from run to run"))
		}
		width := strings.Count(found, "*") * maxCount
		for _, number := range digits.FindAllString(found, -1) {
			n, _ := strconv.Atoi(number)
			width += min(n, maxCount)
		}
		if bytes += min(width, maxValueBytes) * args.elements; strings.Contains(found, "[") {
			bytes += args.bytes
		}
		if bytes > maxValueBytes {
			break
		}
	}
	return bytes
}

func checkCounts(args []reflect.Value) {
	var numbers []int
	length := 1
	for _, arg := range args {
		switch arg := arg.Interface().(type) {
		case int:
			numbers = append(numbers, arg)
		case []int:
			numbers = append(numbers, arg...)
		case string:
			length = max(1, len(arg))
		}
	}
	for _, n := range numbers {
		if limit := min(maxCount, maxValueBytes/length); n > limit || n < -limit {
			panic(fmt.Errorf("%d is past the limit of %d", n, limit))
		}
	}
}

func bytesOf(v reflect.Value) int {
	switch v.Kind() {
	case reflect.String:
		return v.Len()
	case reflect.Slice:
		return v.Len() * int(v.Type().Elem().Size())
	case reflect.Interface:
		return bytesOf(v.Elem())
	}
	return 0
}

// unshared copies dicts, so that a merge cannot change what it is still reading.
func unshared(value any) any {
	switch value := value.(type) {
	case []map[string]any:
		copies := make([]map[string]any, len(value))
		for i, dict := range value {
			copies[i] = unshared(dict).(map[string]any)
		}
		return copies
	case map[string]any:
		copied := make(map[string]any, len(value))
		for key, element := range value {
			copied[key] = unshared(element)
		}
		return copied
	}
	return value
}

// equalsAny is text/template's eq, whose own errors would print the values whole.
func equalsAny(value any, others ...any) bool {
	if len(others) == 0 {
		panic(errors.New("missing argument for comparison"))
	}
	a := reflect.ValueOf(value)
	return slices.ContainsFunc(others, func(other any) bool {
		switch b := reflect.ValueOf(other); {
		case value == nil || other == nil:
			return value == other
		case (a.CanInt() || a.CanUint()) && (b.CanInt() || b.CanUint()):
			return fmt.Sprint(value) == fmt.Sprint(other)
		case a.CanFloat() && b.CanFloat():
			return a.Float() == b.Float()
		case a.Type() != b.Type() || !a.Comparable():
			panic(fmt.Errorf("incompatible types for comparison: %T and %T", value, other))
		}
		return value == other
	})
}
