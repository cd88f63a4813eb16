package values

import (
	"testing"

	"github.com/kerngen/kerngen/gen/internal/front/ir"
)

func TestCompare(t *testing.T) {
	for _, c := range []struct {
		t         *ir.Type
		got, want string
		agree     bool
	}{
		{ir.Float32, "1.0005,100", "1,100", true},
		{ir.Float32, "1,100.2", "1,100", false},
		{ir.Float32, "NaN,1", "1,1", false},
		{ir.Float32, "1,1", "NaN,1", false},
		{ir.Float32, "NaN,Inf,1.0001", "NaN,Inf,1", true},
		{ir.Float32, "Inf,5", "Inf,1", false},
		{ir.Float64, "-Inf", "Inf", false},
		{ir.Float64, "Inf", "1e308", false},
		{ir.Int64, "9007199254740993", "9007199254740992", false},
	} {
		got, gotErr := Parse(c.t, c.got)
		want, wantErr := Parse(c.t, c.want)
		if err := Compare(got, want, func(Array) Tolerance { return Tolerance{Relative: 1e-3} }); gotErr != nil || wantErr != nil || (err == nil) != c.agree {
			t.Errorf("%s against %s: %v, %v, %v", c.got, c.want, gotErr, wantErr, err)
		}
	}
}
