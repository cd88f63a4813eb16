// Package ptx keeps the PTX that wrappers embed. A module is found by a digest
// of the program that it was compiled from, so stale PTX can never run.
package ptx

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu/internal/cache"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

const marker = "// kerngen module "

// A Module is one program's PTX.
type Module struct {
	Key     string
	Arch    int      // the oldest compute capability that can run it
	Release int      // of the compiler, and so the oldest driver: 13000 for 13.0
	Names   []string // of the entry and the symbols, mangled
	Text    string
}

// KeyOf ignores carriage returns, which a checkout may add to embedded files.
func KeyOf(p driver.Program) string {
	p.Text = strings.ReplaceAll(p.Text, "\r", "")
	return fmt.Sprintf("%x", cache.KeyOf(p.Parts()...))
}

// String returns the module as a part of a file for Add.
func (m Module) String() string {
	head := fmt.Sprintln(m.Key, m.Arch, m.Release, strings.Join(m.Names, " "))
	return marker + strings.TrimSpace(head) + "\n" + strings.TrimSpace(m.Text) + "\n"
}

var embedded struct {
	sync.Mutex
	unread  []string
	modules []Module
}

// Add takes a file of modules, which it reads only if they are needed.
func Add(file string) {
	embedded.Lock()
	defer embedded.Unlock()
	embedded.unread = append(embedded.unread, file)
}

// Embedded lists the modules that have been added.
func Embedded() []Module {
	embedded.Lock()
	defer embedded.Unlock()
	for _, file := range embedded.unread {
		embedded.modules = append(embedded.modules, Parse(file)...)
	}
	embedded.unread = nil
	return slices.Clip(embedded.modules)
}

// Parse reads a file of modules.
func Parse(file string) (modules []Module) {
	for _, part := range strings.Split(file, marker)[1:] {
		head, text, _ := strings.Cut(part, "\n")
		m := Module{Text: text}
		if _, err := fmt.Sscan(head, &m.Key, &m.Arch, &m.Release); err == nil {
			m.Names = strings.Fields(head)[3:]
			modules = append(modules, m)
		}
	}
	return modules
}

// Best returns the module for the newest architecture that a device and its
// driver can run. The empty key stands for any program.
func Best(modules []Module, key string, arch, release int) (best Module, err error) {
	err = fmt.Errorf("the binary embeds no PTX%s (see kerngen build --ptx)", map[bool]string{true: " for this variant"}[key != ""])
	for _, m := range modules {
		switch {
		case key != "" && m.Key != key:
		case m.Arch > arch:
			err = fmt.Errorf("the embedded PTX is for sm_%d and later, and this device is sm_%d", m.Arch, arch)
		case m.Release > release:
			err = fmt.Errorf("the embedded PTX is from %s, and the driver is for %s", Describe(m.Release), Describe(release))
		case m.Arch > best.Arch:
			best = m
		}
	}
	if best.Arch > 0 {
		return best, nil
	}
	return best, err
}

// Describe words a release.
func Describe(release int) string { return fmt.Sprintf("CUDA %d.%d", release/1000, release%1000/10) }
