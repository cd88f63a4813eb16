package gen

import "github.com/kerngen/kerngen/gen/internal/schema"

// Schema returns a JSON Schema of specs, with descriptions. It knows their keys
// and the shapes of their values; only Generate checks forms and bodies in full.
func Schema() []byte { return schema.JSON() }
