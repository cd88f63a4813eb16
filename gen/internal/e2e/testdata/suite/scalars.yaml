# Operators, conversions and built-ins. Results are widened, so that a missing wrap shows.
funcs: |
  type integer interface {
      int | int8 | int16 | int32 | int64 | uint | uint8 | uint16 | uint32 | uint64
  }
  type float interface{ float32 | float64 }

  func bit(c bool) int64 { return where[int64](c, 1, 0) }

  func comparisons[V integer | float](a, b V) int64 {
      return bit(a == b) | bit(a != b)<<1 | bit(a < b)<<2 | bit(a <= b)<<3 | bit(a > b)<<4 | bit(a >= b)<<5 |
          bit(!(a < b))<<6 | bit(a < 0)<<7 | bit(a > 0 == (b > 0))<<8 | bit(a > 1 || b > 1 && a != b)<<9
  }

  func compound[I integer](a, b I) I {
      a += b
      a *= b
      a -= 100
      a ^= b
      a <<= 3
      a |= 5
      a &^= b
      a >>= 1
      a++
      a &= ^b >> 1
      a /= 3
      a %= 101
      a--
      return a
  }

  func Integers[I integer](a, b I) (r [56]int64) {
      r = [56]int64{
          0: int64(a + b), int64(a - b), int64(a * b), int64(-a), int64(^a),
          5: int64(a & b), int64(a | b), int64(a ^ b), int64(a &^ b), int64((a + b) / 2),
          10: int64(a << uint64(b)), int64(a >> uint64(b)), int64(a << (b & 7)), int64(a >> (b & 7)), int64(I(1) << uint8(b)),
          15: int64(a << 7 >> 7), int64(a / 7), int64(a % 7), int64(a * a >> 3), int64(a + b&3 | a<<1 ^ b),
          20: int64(min(a, b)), int64(max(a, b, 3)), int64(abs(a)), int64(where(a < b, a, 100)), int64(compound(a, b)),
          25: int64(onesCount(a)), int64(leadingZeros(a)), int64(trailingZeros(a)), comparisons(a, b), bit(a+1 > a),
          30: int64(int8(a)), int64(int16(a)), int64(int32(a)), int64(uint8(a)), int64(uint16(a)),
          35: int64(uint32(a)), int64(uint(a) >> 1), int64(int(a) >> 1), int64(float32bits(float32(a))), int64(float64bits(float64(a))),
          40: int64(^I(0) >> 1), int64(I(100) * I(100)), int64(-I(1)), int64(a&127 + b&127), int64(a&15 - b&15),
          45: int64((a & 15) * (b & 15) << 1), int64(100 - a), int64(+a - -b), int64(I(3) << 7), int64(a / ^I(0)),
      }
      if b != 0 {
          r[50], r[51], r[52] = int64(a/b), int64(a%b), int64(100/b)
      }
      if b >= 0 {
          r[53], r[54] = int64(a<<b), int64(a>>b)
      }
      r[55] = int64(a) * 3000000000 / (1 << 33)
      return
  }

  // Floats has the operations that round correctly, and so agree on all devices.
  func Floats[F float](a, b F) [28]F {
      return [...]F{
          0: a + b, a - b, a * b, a / b, -a,
          5: min(a, b), max(a, b), min(a, 0), max(0, a, b), abs(a),
          10: floor(a), ceil(a), round(a), trunc(a), sqrt(a),
          15: fma(a, b, -0.3), F(a*b) - 0.3, a * 0.1, 1 / a, a / 3,
          20: F(comparisons(a, b)), where(isnan(a), b, -inf[F]()), F(float32(a)), F(float64(a) * 0.1), a + 0,
          25: F(float32frombits(float32bits(float32(a)) ^ 1<<31)), F(float64frombits(float64bits(float64(a)) &^ (1 << 63))), a - a,
      }
  }

kernels:
  - name: integers
    op: map
    type: [int8, int16, int32, int64, uint8, uint16, uint32, uint64]
    args:
      a: in []T
      b: in []T
      r: out [][56]int64
    body: r = Integers(a, b)

  - name: floats
    op: map
    type: [float32, float64]
    args:
      a: in []T
      b: in []T
      r: out [][28]T
      whole: out [][10]int64
    body: |
      r = Floats(a, b)
      whole = [...]int64{
          int64(int8(a)), int64(int16(a)), int64(int32(a)), int64(a), int64(int(a)),
          int64(uint8(a)), int64(uint16(a)), int64(uint32(a)), int64(uint64(a)), int64(uint(a)),
      }

  - name: functions
    op: map
    type: [float32, float64]
    args:
      a: in []T
      b: in []T
      r: out [][13]T
    body: |
      r = [...]T{sqrt(a), rsqrt(a), exp(a), exp2(a), log(a), log2(a), sin(a), cos(a), tan(a), tanh(a), erf(a), pow(a, b), atan2(a, b)}

  - name: fast_functions
    op: map
    type: float32
    math: fast
    args:
      a: in []T
      b: in []T
      r: out [][13]T
      q: out []T
    body: |
      r = [...]T{sqrt(a), rsqrt(a), exp(a), exp2(a), log(a), log2(a), sin(a), cos(a), tan(a), tanh(a), erf(a), pow(a, b), atan2(a, b)}
      q = b
      q /= a

  - name: unfused
    op: map
    math: exact
    args:
      a: in []float32
      b: in []float64
      narrow: out []float32
      wide: out []float64
    body: |
      narrow = a*a - 0.25
      square := b
      square *= b
      wide = 0.25 - square

  # Each call has only constants, and takes its type from where it stands.
  - name: constants
    op: map
    consts: {Two: 2.0, Big: 1 << 40}
    args:
      x: in []float32
      f: out [][8]float32
      n: out [][8]int64
    body: |
      c := x > sqrt(2)
      f = [...]float32{sqrt(Two) * x, where(c, 1, 0), where(c, 1, 0) / 2, 1 / Two * x, x / (sqrt(16) - 2), abs(-0.5), floor(sqrt(10)), x * 0.1}
      var small uint8 = where(c, 200, 100)
      k := int32(x)
      n = [...]int64{
          int64(small + where(c, 100, 0)), where(c, Big, -Big), int64(k / (where(c, 3, 4) - 1)), int64(k << where(c, 1, 2)),
          Big >> 38, 'a', -1 << 63, int64(uint8(x) + where(c, 0, -1+1)*255 + 1),
      }

  - name: every_type
    op: map
    args:
      flip: bool
      di8: int8
      di16: int16
      di32: int32
      di64: int64
      du8: uint8
      du16: uint16
      du32: uint32
      du64: uint64
      df16: float16
      dbf16: bfloat16
      df32: float32
      df64: float64
      b: inout []bool
      i8: inout []int8
      i16: inout []int16
      i32: inout []int32
      i64: inout []int64
      u8: inout []uint8
      u16: inout []uint16
      u32: inout []uint32
      u64: inout []uint64
      f16: inout []float16
      bf16: inout []bfloat16
      f32: inout []float32
      f64: inout []float64
    body: |
      b = b != flip
      i8, i16, i32, i64 = i8+di8, i16+di16, i32+di32, i64+di64
      u8, u16, u32, u64 = u8+du8, u16+du16, u32+du32, u64+du64
      f16, bf16, f32, f64 = f16+df16, bf16+dbf16, f32+df32, f64+df64

  - name: halves
    op: map
    args:
      x: in []float32
      h: inout []float16
      b: inout []bfloat16
      wasH: out []float32
      wasB: out []float32
    body: wasH, wasB, h, b = h, b, x, x
