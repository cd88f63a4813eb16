package source

import (
	"fmt"
	"reflect"
	"strings"
	"text/template"
)

const (
	maxDepth      = 100
	maxOutput     = 16 << 20 // bytes, over a template and all that it includes
	maxValueBytes = 64 << 20 // over all the strings and lists that its functions make
	maxCount      = 1 << 20
	includeCost   = 256 // bytes of output that an include counts for
)

// An output is a template's text, with marks that tell where its lines were written.
// Every step writes a mark, so the limit on its size is one on time as well.
type output struct {
	strings.Builder
	written *int
}

func (o *output) Write(text []byte) (int, error) {
	if *o.written += len(text); *o.written > maxOutput {
		return 0, fmt.Errorf("the template gives more than %d MiB, or loops without end", maxOutput>>20)
	}
	return o.Builder.Write(text)
}

// counting are the functions whose results grow with a number that they are given.
var counting = map[string]bool{"until": true, "untilStep": true, "seq": true, "repeat": true, "indent": true, "nindent": true}

// bounded makes functions fail once they have made too much. A template turns their panics into errors.
func bounded(funcs template.FuncMap) template.FuncMap {
	funcs["print"], funcs["printf"], funcs["println"] = fmt.Sprint, fmt.Sprintf, fmt.Sprintln
	made := 0
	for name, function := range funcs {
		inner := reflect.ValueOf(function)
		call := inner.Call
		if inner.Type().IsVariadic() {
			call = inner.CallSlice
		}
		funcs[name] = reflect.MakeFunc(inner.Type(), func(args []reflect.Value) []reflect.Value {
			if counting[name] {
				checkCounts(args)
			}
			results := call(args)
			if made += bytesOf(results[0]); made > maxValueBytes {
				panic(fmt.Errorf("the template's values take more than %d MiB", maxValueBytes>>20))
			}
			return results
		}).Interface()
	}
	return funcs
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
