package words

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Z95 turns a standard error into the half-width of a 95% interval.
const Z95 = 1.959964

// Number gives four significant digits.
func Number(x *float64) string {
	if x == nil {
		return ""
	}
	return Digits(*x, 4)
}

var shortExponents = strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e", ".e", "e")

// Digits gives n significant digits, or all those of a whole part under a million.
func Digits(x float64, n int) string {
	if x == 0 {
		return "0"
	}
	if size := math.Abs(x); size >= 1 && size < 1e6 {
		wholePart := strconv.Itoa(int(size + 0.5))
		n = max(n, len(wholePart))
	}
	return shortExponents.Replace(strings.TrimSuffix(fmt.Sprintf("%#.*g", n, x), "."))
}

// Short writes a value that the user chose, without trailing zeros.
func Short(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }

// Estimate writes a mean with its 95% interval, as ± unless that is lopsided.
// Tables of format 1 have only the standard error.
func Estimate(mean, stderr, low, high *float64) string {
	if mean == nil || low == nil || high == nil {
		return plusMinus(mean, stderr)
	}
	below, above := *mean-*low, *high-*mean
	isLopsided := max(below, above) > 1.25*min(below, above)
	isCutAtZero := *low == 0 && *high > 0
	if isLopsided || isCutAtZero {
		return Number(mean) + " (" + Between(low, high, Number) + ")"
	}
	return plusMinus(mean, new(max(below, above)/Z95))
}

const mostDigits = 12

// plusMinus writes a mean to the precision that its interval supports. One without an honest error bar has "± ?".
func plusMinus(mean, stderr *float64) string {
	switch {
	case mean != nil && stderr == nil:
		return Number(mean) + " ± ?"
	case mean == nil || *stderr <= 0:
		return Number(mean)
	}
	halfWidth := Z95 * *stderr
	n := supportedDigits(*mean, *stderr)
	text := Digits(*mean, int(min(max(n, 2), mostDigits)))
	meanIsDecimal := *mean != 0 && n <= mostDigits && !strings.Contains(text, "e")
	if meanIsDecimal && halfWidth < 1e-4 { // Digits would give it an exponent
		decimals := 1 - int(intervalExponent(*stderr))
		return text + " ± " + strconv.FormatFloat(halfWidth, 'f', decimals, 64)
	}
	return text + " ± " + Digits(halfWidth, 2)
}

// exponent is the power of ten of x's first digit.
func exponent(x float64) float64 { return math.Floor(math.Log10(math.Abs(x))) }

// intervalExponent is the exponent of a half-width as it is written, with two digits. So that of 0.000998 is −3.
func intervalExponent(stderr float64) float64 { return exponent(Z95 * stderr / 0.995) }

// supportedDigits is how many digits of x reach the second of its 95% interval.
func supportedDigits(x, stderr float64) float64 { return exponent(x) - intervalExponent(stderr) + 2 }

// ExactBeside writes an exact value with enough digits to be compared with an estimate that has this standard error.
func ExactBeside(exact, stderr *float64) string {
	if exact == nil || stderr == nil || *stderr <= 0 {
		return Number(exact)
	}
	n := max(supportedDigits(*exact, *stderr), 4)
	return Digits(*exact, int(min(n, mostDigits)))
}

// Between writes an interval's ends in the given format, and "" if it lacks one.
func Between(low, high *float64, format func(*float64) string) string {
	if low == nil || high == nil {
		return ""
	}
	return format(low) + " to " + format(high)
}

// Order writes a measured order.
func Order(x *float64) string {
	if x == nil {
		return ""
	}
	return strings.Replace(fmt.Sprintf("%.2f", *x), "-0.00", "0.00", 1)
}

// ExpectedOrder writes an order that the theory gives.
func ExpectedOrder(p float64) string {
	if p == 0.5 {
		return "½"
	}
	return Short(p)
}

// AllBinary reports whether every value is a power of two.
func AllBinary(values ...float64) bool {
	return !slices.ContainsFunc(values, func(x float64) bool {
		fraction, _ := math.Frexp(x)
		return fraction != 0.5
	})
}

// ReadsAsPower reports whether a stepsize is best written as 2ᵏ, which is only in a grid of such powers.
func ReadsAsPower(alpha float64, grid []float64) bool {
	return alpha < 1 && AllBinary(alpha) && AllBinary(grid...)
}
