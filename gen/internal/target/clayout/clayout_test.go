package clayout

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestLayout(t *testing.T) {
	long := strings.Repeat("x", 48)
	for name, test := range map[string]struct{ text, want string }{
		"conditions that hold": {
			"#if A\n#if B\na;\n#else\nb;\n#endif\n#else\nc;\n#endif",
			"#if B\n    a;\n#else\n    b;\n#endif",
		},
		"unused variables": {
			"const int a = 1, b = a, c = MIN(a, 2);\nconst u8 *const *p = q;\nint tile[4];\nconst int d = draw();\nuse(b);",
			"    const int a = 1, b = a;\n    const int d = draw();\n    use(b);",
		},
		"a hidden variable": {
			"const int a = 1;\n{\nconst int a = 2;\nuse(a);\n}",
			"    {\n        const int a = 2;\n        use(a);\n    }",
		},
		"blocks that are left empty": {
			"const int n = 4;\n#pragma unroll 4\nfor (int i = 0; i < n; i++) {\nif (i) {\nconst int a = i;\n}\n}\nreturn n;",
			"    const int n = 4;\n    return n;",
		},
		"strings": {
			"const int a = 1;\nasm(\"{ a // \"\n\"b\");",
			`    asm("{ a // " "b");`,
		},
		"a long call": {
			"call(" + long + ", inner(" + long + ", " + long + ")); // why",
			"    // why\n    call(" + long + ",\n            inner(" + long + ", " + long + "));",
		},
		"a long block": {
			"if (a) { " + long + "(); " + long + "(); last(); }",
			"    if (a) {\n        " + long + "();\n        " + long + "();\n        last();\n    }",
		},
		"a long directive": {
			"#if " + long + " && " + long + " || " + long + "\n#endif",
			"#if " + long + " && " + long + " || \\\n        " + long + "\n#endif",
		},
	} {
		got := Format(Prune(Lines("void f() {\n"+test.text+"\n}", []string{"#if A"})))
		if diff := cmp.Diff("void f() {\n"+test.want+"\n}\n", got); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}
