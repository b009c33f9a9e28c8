package cell

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

// Number reads a finite number as people type one: 0.001, 1e-3, 2^-10, 1/3,
// 12.5%, 0,5 or 10 000. It refuses 1,000, which has two meanings.
func Number(text string) (float64, error) {
	value, err := parseNumber(strings.TrimSpace(text), Unknown)
	if err == nil {
		return value, nil
	}
	if words := strings.Fields(text); len(words) > 1 && BeginsLikeNumber(words[0]) && BeginsLikeNumber(words[1]) {
		err = errors.New("is not a number; put commas between numbers, and brackets around each row")
	}
	return 0, cmp.Or(Undecoded(text), explain(text, err))
}

func explain(text string, fault error) error { return fmt.Errorf("%s %w", Excerpt(text), fault) }

// A Mark says whether '.' or ',' is the decimal mark of a number that
// makes sense with either, or returns 0 if that is not known.
type Mark func(text string) byte

// Point is the Mark of a format that knows no decimal comma.
func Point(string) byte { return '.' }

// Unknown is the Mark of a number that stands alone: 1.250 has a decimal point, and 1,250 has two meanings.
func Unknown(text string) byte {
	if strings.Contains(text, ".") {
		return '.'
	}
	return 0
}

var spellings = strings.NewReplacer("−", "-", "–", "-", "**", "^")

func parseNumber(text string, mark Mark) (float64, error) {
	value, err := strconv.ParseFloat(text, 64)
	hasThreeDecimals := len(text) > 4 && text[len(text)-4] == '.'
	mayBeThousands := hasThreeDecimals && math.Abs(value) >= 1 && mark(text) != '.'
	if err != nil || mayBeThousands {
		value, err = parseFormula(spellings.Replace(text), mark)
	}
	if err == nil && !numeric.Finite(value) {
		err = errNotFinite
	}
	return value + 0, err // −0 is 0
}

var (
	errNotNumber = errors.New("is not a number; write one like 0.001, 1e-3, 2^-10 or 1/3")
	errNotFinite = errors.New("is not finite; put a finite number there")
	errAmbiguous = errors.New("may have a decimal mark or a thousands separator; " +
		"write it without separators, or with another number of decimals")
)

// parseFormula reads a decimal, a power, or a fraction of those.
func parseFormula(text string, mark Mark) (float64, error) {
	above, below, isFraction := strings.Cut(text, "/")
	value, err := parsePower(above, mark)
	if err != nil || !isFraction {
		return value, err
	}
	divisor, err := parsePower(below, mark)
	return value / divisor, err
}

var inBrackets = regexp.MustCompile(`(?s)^(\(.+\)|\{.+\})$`)

func parsePower(text string, mark Mark) (float64, error) {
	base, exponent, isPower := strings.Cut(text, "^")
	value, err := parseDecimal(base, mark)
	if err != nil || !isPower {
		return value, err
	}
	exponent = strings.TrimSpace(exponent)
	if inBrackets.MatchString(exponent) {
		exponent = exponent[1 : len(exponent)-1]
	}
	power, err := parseDecimal(exponent, mark)
	result := math.Copysign(math.Pow(math.Abs(value), power), value) // −2^2 is −4
	if power != math.Trunc(power) {
		// The last bits of such a power depend on the processor.
		result = Round(result, 12)
	}
	return result, err
}

// Round returns x to so many significant decimal digits.
func Round(x float64, digits int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(x, 'g', digits, 64), 64)
	return rounded
}

func parseDecimal(text string, mark Mark) (float64, error) {
	byPoint, byComma := ByEitherMark(text)
	switch {
	case math.IsNaN(byPoint) && math.IsNaN(byComma):
		return 0, errNotNumber
	case math.IsNaN(byComma) || byPoint == byComma:
		return byPoint, nil
	case math.IsNaN(byPoint):
		return byComma, nil
	}
	switch mark(text) {
	case '.':
		return byPoint, nil
	case ',':
		return byComma, nil
	}
	return 0, errAmbiguous
}

// Digits in groups of three, by decimal mark.
var (
	groupedBeforePoint = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([,_'’ \x{a0}\x{202f}]\d{3})+(\.\d*)?$`)
	groupedBeforeComma = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([._'’ \x{a0}\x{202f}]\d{3})+(,\d*)?$`)
)

// ByEitherMark returns the value of text with a decimal point and with a decimal
// comma, each NaN where it makes no sense.
func ByEitherMark(text string) (byPoint, byComma float64) {
	text, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	text = strings.TrimSpace(text)
	if strings.HasSuffix(text, ",") || strings.HasPrefix(text, ",") {
		return math.NaN(), math.NaN()
	}
	read := func(mark, other string, grouped *regexp.Regexp) float64 {
		plain := text
		if grouped.MatchString(text) {
			plain = strings.Map(func(c rune) rune {
				if strings.ContainsRune("+-0123456789"+mark, c) {
					return c
				}
				return -1
			}, text)
		} else if strings.Contains(text, other) {
			return math.NaN()
		}
		return plainDecimal(strings.Replace(plain, mark, ".", 1), percent)
	}
	return read(".", ",", groupedBeforePoint), read(",", ".", groupedBeforeComma)
}

func plainDecimal(text string, percent bool) float64 {
	value, err := strconv.ParseFloat(text, 64)
	if err != nil && !math.IsInf(value, 0) {
		return math.NaN()
	}
	if percent && numeric.Finite(value) {
		// Moving the point, unlike dividing, gives 0.7% the bits of 0.007.
		value, _ = strconv.ParseFloat(strconv.FormatFloat(value, 'f', -1, 64)+"e-2", 64)
	}
	return value
}

// HalfRounding is the relative error of a number saved as a float16.
const HalfRounding = 0x1p-11

// FromHalf returns the value of a float16.
func FromHalf(bits uint16) float64 {
	// Moved to their places in a float32, its exponent and fraction mean 2⁻¹¹² times as much.
	sign, size := uint32(bits>>15), uint32(bits&0x7fff)
	value := float64(math.Float32frombits(sign<<31|size<<13)) * 0x1p112
	if math.Abs(value) >= 1<<16 {
		return math.NaN() // or infinite, which is refused alike
	}
	return value
}
