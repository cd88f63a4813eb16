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

func TestSpliceKeepsEncodingAndLineEnds(t *testing.T) {
	for data, want := range map[string]string{
		"a\nb":                     "a\nä\n",
		"a\r\nb\nc\r":              "a\r\nä\r\n\nc\r",
		"\xef\xbb\xbfa\rbc":        "\xef\xbb\xbfa\rä\rc",
		"\xff\xfea\x00\n\x00b\x00": "\xff\xfea\x00\n\x00\xe4\x00\n\x00",
		"\xfe\xff\x00a\x00\n\x00b": "\xfe\xff\x00a\x00\n\x00\xe4\x00\n",
	} {
		if got := string(Splice([]byte(data), []Edit{{From: 2, To: 3, Text: "ä\n"}})); got != want {
			t.Errorf("%q gives %q, want %q", data, got, want)
		}
	}
}
