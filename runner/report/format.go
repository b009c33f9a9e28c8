package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
)

// z95 turns a standard error into the half-width of a 95% interval.
const z95 = 1.959964

// number gives four significant digits, and "" for null.
func number(x *float64) string {
	if x == nil {
		return ""
	}
	return digits(*x, 4)
}

var shortExponents = strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e", ".e", "e")

// digits gives n significant digits, or all those of a whole part under a million.
func digits(x float64, n int) string {
	if x == 0 {
		return "0"
	}
	if size := math.Abs(x); size >= 1 && size < 1e6 {
		n = max(n, len(strconv.Itoa(int(size+0.5))))
	}
	return shortExponents.Replace(strings.TrimSuffix(fmt.Sprintf("%#.*g", n, x), "."))
}

// estimate gives a mean with its 95% interval, to the precision that this supports. One without an honest error bar has "± ?".
func estimate(mean, stderr *float64) string {
	switch {
	case mean != nil && stderr == nil:
		return number(mean) + " ± ?"
	case mean == nil || *stderr <= 0:
		return number(mean)
	}
	half, n := z95**stderr, supportedDigits(*mean, *stderr)
	text := digits(*mean, int(min(max(n, 2), mostDigits)))
	meanIsDecimal := *mean != 0 && n <= mostDigits && !strings.Contains(text, "e")
	if meanIsDecimal && half < 1e-4 { // digits would give it an exponent
		return text + " ± " + strconv.FormatFloat(half, 'f', 1-int(math.Floor(math.Log10(half))), 64)
	}
	return text + " ± " + digits(half, 2)
}

const mostDigits = 12

// supportedDigits is how many digits of x reach the second of its 95% interval.
func supportedDigits(x, stderr float64) float64 {
	return math.Floor(math.Log10(math.Abs(x))) - math.Floor(math.Log10(z95*stderr)) + 2
}

// exactBeside writes an exact value with enough digits to be compared with an estimate that has this standard error.
func exactBeside(exact, stderr *float64) string {
	if exact == nil || valueOr(stderr, 0) <= 0 {
		return number(exact)
	}
	return digits(*exact, int(min(max(supportedDigits(*exact, *stderr), 4), mostDigits)))
}

// between writes an interval's ends in the given format, and "" if it lacks one.
func between(low, high *float64, format func(*float64) string) string {
	if low == nil || high == nil {
		return ""
	}
	return format(low) + " to " + format(high)
}

// rangeText writes "0.99 to 1.69", or one value if the least and the largest read the same.
func rangeText(values []float64, format func(float64) string) string {
	if len(values) == 0 {
		return "nothing"
	}
	return strings.Join(slices.Compact([]string{format(slices.Min(values)), format(slices.Max(values))}), " to ")
}

// wholeOrder writes an order that is expected, not measured.
func wholeOrder(p float64) string {
	if p == 0.5 {
		return "½"
	}
	return short(p)
}

func order(x *float64) string {
	if x == nil {
		return ""
	}
	return strings.Replace(fmt.Sprintf("%.2f", *x), "-0.00", "0.00", 1)
}

// binaryExponent returns k where alpha = 2ᵏ < 1.
func binaryExponent(alpha float64) (k int, ok bool) {
	fraction, exponent := math.Frexp(alpha)
	return exponent - 1, fraction == 0.5 && alpha < 1
}

// short writes a value that the user chose, without trailing zeros.
func short(x float64) string { return strconv.FormatFloat(x, 'g', 6, 64) }

// count writes "1 test" or "1,000 tests".
func count[N int | int64](n N, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return humanize.Comma(int64(n)) + " " + noun + "s"
}

// outOf writes "all 6 tests" or "4 of 6 tests".
func outOf(n, total int, noun string) string {
	switch {
	case n < total:
		return fmt.Sprintf("%d of %s", n, count(total, noun))
	case n == 1:
		return "the one " + noun
	case n == 2:
		return "both " + noun + "s"
	}
	return "all " + count(n, noun)
}

// list writes "a, b and c", and counts what follows the first few.
func list(items []string) string {
	const most = 6
	if len(items) > most {
		items = append(slices.Clone(items[:most-1]), fmt.Sprintf("%d more", len(items)-most+1))
	}
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// joined puts commas between those of the phrases that are not empty.
func joined(phrases ...string) string {
	return strings.Join(where(phrases, func(phrase *string) bool { return *phrase != "" }), ", ")
}

// sentence ends text with a full stop.
func sentence(text string) string { return strings.TrimRight(text, ". \n") + "." }

// uncapitalized starts a sentence with a small letter, for use after a colon.
func uncapitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToLower(first)) + text[size:]
}

// capitalized starts text with a capital.
func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}
