package check

import (
	"fmt"
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/kerngen/kerngen/gen/internal/diag"
	"github.com/kerngen/kerngen/gen/internal/elem"
	"github.com/kerngen/kerngen/gen/internal/front/ir"
	"github.com/kerngen/kerngen/gen/internal/front/spec"
)

const (
	maxRecordBytes = 64 << 10
	// maxValueBytes bounds the records that a launch passes by value, which share 4 KiB with all other parameters.
	maxValueBytes = 1 << 10
)

// A Record is an element type that Go code declares.
type Record struct {
	Type *ir.Type // a scalar, if Go only gives one a name
	Spelling

	goType types.Type
}

// Records holds a kernel's, by their names in the spec.
type Records map[string]*Record

// Type returns the element type of a name, which may be a built-in one.
func (all Records) Type(name string) *ir.Type {
	if record := all[name]; record != nil {
		return record.Type
	}
	return ir.Predeclared(name)
}

// Names are in order.
func (all Records) Names() []string { return slices.Sorted(maps.Keys(all)) }

// Records finds the element types that a kernel takes from Go code.
func (lib *Library) Records(k *spec.Kernel) (all Records, errs diag.List) {
	all, shapes := Records{}, ir.Types{}
	for _, name := range k.OwnTypes() {
		if record := lib.record(name, shapes, &errs); record != nil {
			all[name.Text] = record
		}
	}
	if len(errs) == 0 {
		all.checkTypeList(k, &errs)
		all.checkValues(k, &errs)
	}
	return all, errs
}

// record checks an empty body that takes one value of the type.
func (lib *Library) record(name spec.Word, shapes ir.Types, errs *diag.List) *Record {
	k := &spec.Kernel{Name: name, Args: []spec.Arg{{Name: spec.Word{Text: "_"}, Pos: name.Pos, Elem: name.Text}}}
	u := &Unit{Binding: Binding{Kernel: k}, lib: lib}
	u.source = lib.assemble(u.Binding, nil, lib.reachable([]string{name.Text}))
	mistakes := u.check(nil)
	if u.file == nil {
		*errs = append(*errs, mistakes...)
		return nil
	}
	written := u.Body.Type.Params.List[0].Type
	if _, object := u.Callee(written); object == nil && !strings.Contains(name.Text, ".") {
		errs.Addf(name.Pos, "unknown type %s%s", name.Text, u.unknownTypeHint(name.Text))
		return nil
	}
	b := &recordBuilder{shapes: shapes, known: map[types.Type]*ir.Type{}}
	record := &Record{goType: u.Info.TypeOf(written)}
	if record.goType != nil {
		record.Type = b.layOut(record.goType, name.Text)
	}
	switch {
	case b.problem != "":
		errs.Addf(name.Pos, "%s cannot be on a device: %s", name.Text, b.problem)
	case len(mistakes) > 0:
		for _, e := range mistakes {
			if undefinedName.MatchString(e.Message) && e.Pos.File == name.Pos.File && e.Pos != name.Pos {
				e.Message = undefinedName.FindString(e.Message) + "; an argument's type is the same for all kernels, so it cannot use T, sizes or consts"
			}
			*errs = append(*errs, e)
		}
	default:
		record.Spelling = u.spell(written)
		return record
	}
	return nil
}

func (u *Unit) unknownTypeHint(name string) string {
	names := append([]string{"T"}, elem.Predeclared()...)
	if hint := u.elsewhereHint(name); hint != "" {
		return hint
	} else if u.lib.goFiles != nil {
		names = append(names, slices.Sorted(maps.Keys(u.lib.goFiles.Visible))...)
	}
	if hint := diag.NearMiss(name, append(names, slices.Sorted(maps.Keys(u.lib.byName))...)); hint != "" {
		return hint
	}
	return "; want a built-in type, or one that is declared under funcs or in a file under go"
}

// checkTypeList refuses two names for one type, which no constraint can list.
func (all Records) checkTypeList(k *spec.Kernel, errs *diag.List) {
	seen := map[string]string{}
	for _, name := range k.Types {
		identity := name
		if record := all[name]; record != nil {
			identity = types.Unalias(record.goType).String()
		}
		if earlier, repeated := seen[identity]; repeated {
			errs.Addf(k.Name.Pos, "under type, %s and %s are the same type", earlier, name)
		}
		seen[identity] = name
	}
}

func (all Records) checkValues(k *spec.Kernel, errs *diag.List) {
	total := int64(0)
	for _, arg := range k.Args {
		names, largest := []string{arg.Elem}, int64(0)
		if arg.Elem == "T" {
			names = k.Types
		}
		for _, name := range names {
			if t := all.Type(name); arg.Mode == spec.Scalar && t.IsRecord() {
				largest = max(largest, t.Bytes)
			}
		}
		if total += largest; total > maxValueBytes {
			errs.Addf(arg.Pos, "the structs and arrays that are passed by value take %d bytes up to this one, and the limit is %d; pass it in a buffer, as in [1]%s",
				total, maxValueBytes, arg.Elem)
			return
		}
	}
}

type recordBuilder struct {
	shapes  ir.Types
	known   map[types.Type]*ir.Type
	problem string
}

// layOut returns nil after a problem, or for a type that go/types has refused. The path names a part, as in Particle.Mass.
func (b *recordBuilder) layOut(t types.Type, path string) *ir.Type {
	if known := b.known[t]; known != nil {
		return known
	}
	var laid *ir.Type
	switch shape := t.Underlying().(type) {
	case *types.Array:
		element := b.layOut(shape.Elem(), path+"[i]")
		if element == nil || shape.Len() < 0 {
			return nil
		} else if shape.Len() > maxRecordBytes {
			b.problem = fmt.Sprintf("%s is larger than %d KiB", path, maxRecordBytes>>10)
			return nil
		}
		laid = ir.ArrayOf(ir.Fixed(shape.Len()), element)
	case *types.Struct:
		laid = NewStruct(t)
		for field := range shape.Fields() {
			part := b.layOut(field.Type(), path+"."+field.Name())
			if part == nil {
				return nil
			}
			laid.AddField(field.Name(), part)
		}
	default:
		if basic, ok := shape.(*types.Basic); ok && (!isValid(t) || ir.Predeclared(types.Typ[basic.Kind()].Name()) != nil) {
			return ir.Predeclared(types.Typ[basic.Kind()].Name())
		}
		b.problem = fmt.Sprintf("%s is of type %s, and only numbers, booleans, arrays and structs can", path, types.TypeString(t, (*types.Package).Name))
		return nil
	}
	switch bytes := laid.LaidOut().Bytes; {
	case bytes == 0:
		b.problem = path + " takes no bytes"
		return nil
	case bytes > maxRecordBytes:
		b.problem = fmt.Sprintf("%s is larger than %d KiB", path, maxRecordBytes>>10)
		return nil
	}
	b.known[t] = b.shapes.Intern(laid)
	return b.known[t]
}

// NewStruct returns a struct with no fields yet, which has the name of a Go type.
func NewStruct(t types.Type) *ir.Type {
	if named, ok := types.Unalias(t).(*types.Named); ok {
		return ir.StructOf(named.Obj().Name())
	}
	return ir.StructOf("")
}
