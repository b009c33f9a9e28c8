package vec

import (
	"math"
	"math/bits"
)

// Streams is the state of one xoshiro256++ generator (Blackman and Vigna, 2021) for each path of a tile.
type Streams [4]Words

// Seed starts lane p on the stream numbered first + p of the given key. Each word
// of the state is the SplitMix64 output at that position, from a key of its own.
func (s *Streams) Seed(key [4]uint64, first int) {
	for i := range s {
		for p := range s[i] {
			z := key[i] + uint64(first+p)*0x9e3779b97f4a7c15
			z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
			z = (z ^ z>>27) * 0x94d049bb133111eb
			s[i][p] = z ^ z>>31
		}
	}
}

// Bits fills dst with the next outputs of each stream.
func (k *Kernel) Bits(dst []Words, streams *Streams) {
	require(len(dst) > 0)
	k.bits(dst, streams)
}

func bitsGo(dst []Words, s *Streams) {
	for i := range dst {
		row := &dst[i]
		for p := range Lanes {
			s0, s1, s2, s3 := s[0][p], s[1][p], s[2][p], s[3][p]
			row[p] = bits.RotateLeft64(s0+s3, 23) + s0
			s2 ^= s0
			s3 ^= s1
			s[0][p] = s0 ^ s3
			s[1][p] = s1 ^ s2
			s[2][p] = s2 ^ s1<<17
			s[3][p] = bits.RotateLeft64(s3, 45)
		}
	}
}

// Bit patterns of float64. With one or-ed in, 52 bits of mantissa are a number in [1, 2).
const (
	oneBits      = 0x3ff0000000000000
	rootHalfBits = 0x3fe6a09e667f3bcd
	mantissaBits = 1<<52 - 1
	signBit      = 1 << 63
)

// Uniforms turns each row of src into two rows of dst, uniform on the midpoints
// of 2^depth equal parts of (−½, ½), for a depth from 1 to 32.
func (k *Kernel) Uniforms(dst []Row, src []Words, depth int) {
	require(len(src) > 0 && len(dst) == 2*len(src))
	part := uint64(1) << (52 - depth)
	mask := 1<<52 - part                                       // keeps the first depth bits of a mantissa
	middle := math.Float64frombits(oneBits | (1<<51 - part/2)) // the mean of what that leaves in [1, 2)
	k.uniforms(dst, src, mask, middle)
}

func uniformsGo(dst []Row, src []Words, mask uint64, middle float64) {
	for i := range src {
		high, low := &dst[2*i], &dst[2*i+1]
		for p, w := range &src[i] {
			high[p] = math.Float64frombits(w>>12&mask|oneBits) - middle
			low[p] = math.Float64frombits(w<<20&mask|oneBits) - middle
		}
	}
}

// Chebyshev interpolants, the constant term first, each good to 3e-10. The assembly reads them too.
var (
	// −2·log(1 + f)/f for 1 + f in [√½, √2]
	logCoefficients = [...]float64{
		-2.000000000096024, 1.000000006169084, -0.6666666169256676, 0.49999873172128334,
		-0.4000033927621058, 0.33340767281355227, -0.28567596751466195, 0.248217717006192,
		-0.22085472963244657, 0.21796223582178542, -0.21273079073308093, 0.11691339091628944,
	}
	// sin(πt)/t and cos(πt) in t², for |t| ≤ ½
	sinCoefficients = [...]float64{
		3.141592653536129, -5.1677127645927206, 2.550163317932369,
		-0.5992521864819006, 0.08205035003144684, -0.007028303652380903,
	}
	cosCoefficients = [...]float64{
		0.9999999997791529, -4.934802136928833, 4.058709154760502,
		-1.335211949366169, 0.23493706849740192, -0.0243959319559508,
	}
)

// LargestNormal bounds what Normals gives: √(2·41·log 2) = 7.54.
const LargestNormal = 7.55

// Normals turns each row of src into two rows of standard normals, by the method of Box and Muller (1958).
// The top 40 bits of a word give the radius, and the other 24 the angle:
// a sign, and a point of the half circle.
func (k *Kernel) Normals(dst []Row, src []Words) {
	require(len(src) > 0 && len(dst) == 2*len(src))
	k.normals(dst, src)
}

func normalsGo(dst []Row, src []Words) {
	for i := range src {
		first, second := &dst[2*i], &dst[2*i+1]
		for p, w := range &src[i] {
			u := math.Float64frombits(w>>24<<12|oneBits) - (1 - 0x1p-41)
			split := math.Float64bits(u) + (oneBits - rootHalfBits) // u = (1 + f)·2^exponent
			exponent := float64(int64(split>>52) - 1023)
			f := math.Float64frombits(split&mantissaBits+rootHalfBits) - 1
			radius := math.Sqrt(math.FMA(exponent, -2*math.Ln2, float64(f*horner(logCoefficients[:], f))))
			radius = math.Float64frombits(math.Float64bits(radius) ^ w<<40&signBit)

			t := math.Float64frombits(w<<41>>12|oneBits) - (1.5 - 0x1p-24)
			square := float64(t * t)
			first[p] = radius * horner(cosCoefficients[:], square)
			second[p] = radius * float64(t*horner(sinCoefficients[:], square))
		}
	}
}

func horner(coefficients []float64, x float64) float64 {
	sum := coefficients[len(coefficients)-1]
	for i := len(coefficients) - 2; i >= 0; i-- {
		sum = math.FMA(sum, x, coefficients[i])
	}
	return sum
}
