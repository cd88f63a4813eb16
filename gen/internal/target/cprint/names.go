package cprint

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// reservedWords mean something in C++, CUDA or OpenCL C, or to the printed code.
var reservedWords = strings.Fields(`
	alignas alignof and and_eq asm assert auto bitand bitor catch char8_t class co_await co_return co_yield
	compl complex concept const_cast constant consteval constexpr constinit decltype delete do dynamic_cast
	enum errno explicit export extern false friend generic global imaginary inline kernel linux local mutable
	namespace new noexcept not not_eq nullptr operator or or_eq pipe private protected public read_only
	read_write register reinterpret_cast requires restrict signed sizeof static static_assert static_cast
	stderr stdin stdout template this thread_local throw true try typedef typeid typename typeof uniform union
	unix unsigned using vec_step virtual void volatile while write_only xor xor_eq
	i8 i16 i32 i64 u8 u16 u32 u64 fault T`)

// reservedShapes covers vector types, the compilers' macros and ours, and the
// endings that keep functions and types apart from variables.
var reservedShapes = regexp.MustCompile(`^(` +
	`(bool|u?char|u?short|u?int|u?long|u?longlong|half|float|double|quad)\d*(x\d+)?` +
	`|[A-Z][A-Z0-9_]{2,}|.*_(t|fn|type)|(fabs|sqrt|rsqrt|exp2?|log2?|pow|sin|cos|tanh?|atan2|erf|floor|ceil|round|trunc|fma)f?)$`)

var reservedStarts = regexp.MustCompile(`^(_|kg_|KG_|cl_|CL|cuda|native_)`)

// Legal returns a name that means nothing to any device compiler.
func Legal(wish string) string {
	var ascii strings.Builder
	for _, r := range wish {
		if r < utf8.RuneSelf {
			ascii.WriteRune(r)
		} else {
			fmt.Fprintf(&ascii, "u%04x", r)
		}
	}
	name := ascii.String()
	switch {
	case reservedStarts.MatchString(name):
		return Legal("v" + name)
	case strings.HasSuffix(name, "_"):
		return name
	case slices.Contains(reservedWords, name) || reservedShapes.MatchString(name):
		return name + "_"
	}
	return name
}

// SizeMacro is the macro that holds an open size. It starts with a capital, as
// nothing in a template does but the plan's own constants.
func SizeMacro(size string) string {
	if constant, ok := strings.CutPrefix(size, "$"); ok { // of the plan
		return constant
	}
	if name := Legal(size); name[0] >= 'A' && name[0] <= 'Z' && !strings.HasPrefix(name, "Size_") {
		return name
	}
	return "Size_" + Legal(size)
}
