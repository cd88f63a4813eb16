package godata

import "github.com/kerngen/kerngen/gen/internal/e2e/testdata/godata/crypto"

// squaredProduct is (x*y)² in Montgomery's form.
func squaredProduct(f crypto.Field, x, y crypto.Number) (z crypto.Number) {
	f.Mul(&z, &x, &y)
	f.Mul(&z, &z, &z)
	return z
}
