package godata

import (
	"crypto/sha256"
	"encoding/binary"
	"math/big"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/kerngen/kerngen/gen/gpu"
	"github.com/kerngen/kerngen/gen/internal/e2e/testdata/godata/crypto"
	"github.com/kerngen/kerngen/gen/internal/gputest"
)

// firstLaunch holds a launch that compiles to 2 seconds. Only on a GPU, since CPUs that run tests are busy.
func firstLaunch(t *testing.T, dev *gpu.Device, launch func() error) {
	gputest.Must(t, Tint(dev, 1, output[Pixel](t, dev, 1), output[Celsius](t, dev, 1))) // loads the compiler
	start := time.Now()
	gputest.Must(t, launch())
	gputest.Must(t, dev.Sync())
	taken := time.Since(start)
	if t.Log("compiled and ran in", taken); gputest.IsGPU(dev) && taken > 2*time.Second {
		t.Error("that is over 2 s")
	}
}

func TestSHA256(t *testing.T) {
	text := gputest.Random[uint8](1, 1000)
	var spans []int32
	var want []crypto.Digest
	for length := range 300 {
		var digest crypto.Digest
		sum := sha256.Sum256(text[length:][:length])
		for i := range digest {
			digest[i] = binary.BigEndian.Uint32(sum[4*i:])
		}
		if crypto.Sum(text, length, 2*length) != digest {
			t.Fatalf("on the host, the hash of %d bytes is wrong", length)
		}
		spans, want = append(spans, int32(length), int32(2*length)), append(want, digest)
	}
	gputest.Each(t, unlessAsGPU(func(t *testing.T, dev *gpu.Device) {
		message, at, digests := upload(t, dev, text), upload(t, dev, spans), output[crypto.Digest](t, dev, len(want))
		firstLaunch(t, dev, func() error { return Hash(dev, message, at, digests) })
		equal(t, digests, want)
	}))
}

func numberOf(n *big.Int) (limbs crypto.Number) {
	bytes := n.FillBytes(make([]byte, 32))
	for i := range limbs {
		limbs[i] = binary.BigEndian.Uint64(bytes[24-8*i:])
	}
	return limbs
}

func TestMontgomery(t *testing.T) {
	power := func(bits uint) *big.Int { return new(big.Int).Lsh(big.NewInt(1), bits) }
	modulus := new(big.Int).Sub(power(256), big.NewInt(1<<32+977)) // that of secp256k1, whose sums carry out of 256 bits
	field := crypto.Field{Modulus: numberOf(modulus), Inverse: -new(big.Int).ModInverse(modulus, power(64)).Uint64()}
	inverse := new(big.Int).ModInverse(power(256), modulus)
	product := func(x, y *big.Int) *big.Int {
		z := new(big.Int).Mul(x, y)
		return z.Mod(z.Mul(z, inverse), modulus)
	}
	operands := madeUp(2000, func(r *rand.Rand) *big.Int {
		n := new(big.Int)
		for range 4 {
			n.Or(n.Lsh(n, 64), new(big.Int).SetUint64([]uint64{0, 1<<64 - 1, r.Uint64(), r.Uint64()}[r.IntN(4)]))
		}
		return n.Mod(n, modulus)
	})
	var x, y, want []crypto.Number
	for i := 0; i < len(operands); i += 2 {
		z := product(operands[i], operands[i+1])
		x, y, want = append(x, numberOf(operands[i])), append(y, numberOf(operands[i+1])), append(want, numberOf(product(z, z)))
		if squaredProduct(field, x[i/2], y[i/2]) != want[i/2] {
			t.Fatalf("on the host, the result for %x and %x is wrong", operands[i], operands[i+1])
		}
	}
	gputest.Each(t, unlessAsGPU(func(t *testing.T, dev *gpu.Device) {
		xs, ys, z := upload(t, dev, x), upload(t, dev, y), output[crypto.Number](t, dev, len(want))
		firstLaunch(t, dev, func() error { return Montgomery(dev, field, xs, ys, z) })
		equal(t, z, want)
	}))
}
