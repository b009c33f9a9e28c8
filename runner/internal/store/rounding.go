package store

import (
	"fmt"
	"hash/crc32"
	"math"
	"runtime"
	"sync"
)

// rounding names how this program rounds on this processor. Compilers fuse a·b + c
// for some targets, and the standard library's functions differ in their last bit, so
// sums from two roundings would add up to the bytes of neither.
var rounding = sync.OnceValue(func() string {
	name := runtime.GOARCH
	if multiplyAdd(1+0x1p-30, 1-0x1p-30, -1) != 0 {
		name += " with fused multiply-adds"
	}
	probe := crc32.NewIEEE()
	for i := 1; i <= 256; i++ {
		x := float64(i) / 37
		fmt.Fprintf(probe, "%x %x %x %x ", math.Exp(-x), math.Log(x), math.Pow(x, -0.7), math.Cos(x))
	}
	return fmt.Sprintf("%s (%08x)", name, probe.Sum32())
})

//go:noinline
func multiplyAdd(a, b, c float64) float64 { return a*b + c }
