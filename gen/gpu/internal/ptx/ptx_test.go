package ptx

import (
	"slices"
	"strings"
	"testing"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

func TestBest(t *testing.T) {
	file := "// header\n" + Module{"a", 75, 12040, nil, "old"}.String() + Module{"a", 90, 12040, []string{"_Z1f", "c"}, "new"}.String()
	modules := Parse(strings.ReplaceAll(file, "\n", "\r\n"))
	if m, err := Best(modules, "a", 100, 13000); err != nil || m.Text != "new\r\n" || !slices.Equal(m.Names, []string{"_Z1f", "c"}) {
		t.Errorf("got %v, %v; want the module for sm_90", m, err)
	}
	if m, err := Best(modules, "", 86, 12040); err != nil || m.Arch != 75 {
		t.Errorf("got %v, %v; want the module for sm_75", m, err)
	}
	for want, ask := range map[string]Module{
		"no PTX for this variant":                         {Key: "b", Arch: 90, Release: 13000},
		"this device is sm_61":                            {Key: "a", Arch: 61, Release: 13000},
		"from CUDA 12.4, and the driver is for CUDA 12.2": {Key: "a", Arch: 90, Release: 12020},
	} {
		if _, err := Best(modules, ask.Key, ask.Arch, ask.Release); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestKey(t *testing.T) {
	key := KeyOf(driver.Program{Text: "a\n"})
	if KeyOf(driver.Program{Text: "a\r\n"}) != key || KeyOf(driver.Program{Text: "a\n", Options: []string{"-G"}}) == key {
		t.Error("the key must cover options, and not line ends")
	}
}
