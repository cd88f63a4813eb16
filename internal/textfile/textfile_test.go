package textfile

import "testing"

func TestDecode(t *testing.T) {
	for data, want := range map[string]string{
		"":                                   "",
		"a\r\nb\rc\n":                        "a\nb\nc\n",
		"\xef\xbb\xbfä":                      "ä",
		"\xff\xfe\xe4\x00\r\x00\n\x00":       "ä\n",
		"\xfe\xff\x00\xe4\xd8\x3d\xde\x00":   "ä😀",
		"\"gr\xf6\xdfe\"":                    "\"gr\xf6\xdfe\"",
		"\xef\xbb\xbf// gr\xf6\xdfe\r\nint;": "// gr\xf6\xdfe\nint;",
	} {
		if got := Decode([]byte(data)); got != want {
			t.Errorf("%q gives %q, want %q", data, got, want)
		}
	}
}
