// Package crypto is plain Go, which the tests hold against the standard library on the host and on devices.
package crypto

import "math/bits"

// A Digest is the state of SHA-256.
type Digest [8]uint32

// roots are the fractions of the cube roots of the first primes.
var roots = [64]uint32{
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
	0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
	0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
	0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
	0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
	0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
	0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
}

// Sum hashes the bytes of a message from one place up to another.
func Sum(message []uint8, from, to int) Digest {
	d := Digest{0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19}
	length := to - from
	blocks := (length+8)/64 + 1
	for block := range blocks {
		var words [16]uint32
		for i := range words {
			for at := block*64 + i*4; at < block*64+i*4+4; at++ {
				if words[i] <<= 8; at < length {
					words[i] |= uint32(message[from+at])
				} else if at == length {
					words[i] |= 0x80
				}
			}
		}
		if block == blocks-1 {
			words[14], words[15] = uint32(length>>29), uint32(length<<3)
		}
		d.absorb(&words)
	}
	return d
}

func right(x uint32, by int) uint32 { return bits.RotateLeft32(x, -by) }

func (d *Digest) absorb(w *[16]uint32) {
	a, b, c, e, f, g := d[0], d[1], d[2], d[4], d[5], d[6]
	last, h := d[3], d[7]
	for i, root := range roots {
		if i >= 16 {
			early, late := w[(i+1)%16], w[(i+14)%16]
			w[i%16] += (right(early, 7) ^ right(early, 18) ^ early>>3) + w[(i+9)%16] + (right(late, 17) ^ right(late, 19) ^ late>>10)
		}
		chosen := h + (right(e, 6) ^ right(e, 11) ^ right(e, 25)) + (e&f ^ g&^e) + root + w[i%16]
		majority := (right(a, 2) ^ right(a, 13) ^ right(a, 22)) + (a&b ^ a&c ^ b&c)
		a, b, c, last, e, f, g, h = chosen+majority, a, b, c, last+chosen, e, f, g
	}
	for i, v := range (Digest{a, b, c, last, e, f, g, h}) {
		d[i] += v
	}
}
