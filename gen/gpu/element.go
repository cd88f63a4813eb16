package gpu

import (
	"reflect"

	"github.com/kerngen/kerngen/gen/gpu/internal/driver"
)

func checkElement(t reflect.Type) error {
	if path, part := foreignPart(t); part != nil && path != "" {
		return driver.Errorf(ErrArgument, "a buffer cannot hold %s, since its %s is of type %s", t, path, part)
	} else if part != nil {
		return driver.Errorf(ErrArgument, "a buffer cannot hold %s, only numbers and booleans, and arrays and structs of them", t)
	} else if t.Size() == 0 {
		return driver.Errorf(ErrArgument, "a buffer cannot hold %s, which takes no bytes", t)
	}
	return nil
}

// foreignPart finds a part of a type that means nothing on a device, with the path of fields to it.
func foreignPart(t reflect.Type) (path string, part reflect.Type) {
	switch kind := t.Kind(); {
	case kind == reflect.Array:
		return foreignPart(t.Elem())
	case kind == reflect.Struct:
		for i := range t.NumField() {
			if inner, part := foreignPart(t.Field(i).Type); part != nil && inner != "" {
				return t.Field(i).Name + "." + inner, part
			} else if part != nil {
				return t.Field(i).Name, part
			}
		}
	case kind > reflect.Complex128:
		return "", t
	}
	return "", nil
}
