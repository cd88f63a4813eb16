package launch

import (
	"fmt"
	"slices"
	"sync"

	"github.com/kerngen/kerngen/gen/gpu/internal/core"
	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
	"github.com/kerngen/kerngen/gen/gpu/internal/ptx"
)

// MemberSuffix ends the names of a member's KG_ENTRY and kg_alignments.
func MemberSuffix(member int) string {
	if member == 0 {
		return ""
	}
	return fmt.Sprint("_", member)
}

// entryIndex is the entry's place among a CUDA program's names.
func (k *SourceKernel) entryIndex() int {
	return 1 + slices.Index(k.Module, "KG_ENTRY"+MemberSuffix(k.Member))
}

// A sharedModule is a CUDA module that several kernels use, for the sake of its variables.
type sharedModule struct {
	building  sync.Mutex
	built     driver.Module
	state     *core.View
	constants map[string]*core.View // one view of each, so that all of its users are ordered
}

// newState returns a view of no memory. Launches claim it as they would a buffer, since
// not all of a module's variables have an address that a driver tells.
func newState(d *core.Device) *core.View { return d.Symbol(driver.Symbol{Bytes: 1}) }

var sharedModulesID = int(programCount.Add(1))

// sharedModuleFor needs the device's mutex.
func sharedModuleFor(d *core.Device, p driver.Program) *sharedModule {
	modules, key := core.Attached(d, sharedModulesID, func() map[string]*sharedModule { return map[string]*sharedModule{} }), ptx.KeyOf(p)
	if modules[key] == nil {
		modules[key] = &sharedModule{constants: map[string]*core.View{}}
	}
	return modules[key]
}

// loadShared is load for a kernel that has a Module.
func (m *sourceModule) loadShared(program driver.Program) (err error) {
	s, shared := m.source, m.shared
	shared.building.Lock()
	defer shared.building.Unlock()
	if shared.built == nil {
		if shared.built, err = m.device.Build(program); err != nil {
			return s.explain(err)
		}
		shared.state = newState(m.device)
	}
	var slots, names []int
	for i := range s.slots {
		if s.slots[i].Space == ConstantSpace {
			slots, names = append(slots, i), append(names, 1+slices.Index(s.Module, "&"+s.slots[i].Name))
		}
	}
	m.built, m.state, m.symbols = shared.built, shared.state, make([]*core.View, len(s.slots))
	if m.entry, err = m.built.(driver.MemberModule).Member(s.entryIndex(), names, driver.AlignmentTable+MemberSuffix(s.Member)); err != nil {
		return err
	}
	for n, i := range slots {
		name := s.slots[i].Name
		if shared.constants[name] == nil {
			shared.constants[name] = m.device.Symbol(m.entry.Symbols[n])
		}
		m.symbols[i] = shared.constants[name]
	}
	return nil
}
