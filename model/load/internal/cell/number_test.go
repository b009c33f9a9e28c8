package cell

import (
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/tdsde/tdsde/model/internal/numeric"
)

var numbers = map[string]float64{
	"0.001": 0.001, "1e-05": 1e-5, "1E3": 1000, "+2": 2, ".5": 0.5, "010": 10, "1.000": 1, "1.125": 1.125,
	"2^-10":  1.0 / 1024,
	"2**-3":  0.125,
	"2^(-3)": 0.125,
	"2^{-3}": 0.125,
	"10^-5":  1e-5,
	"-2^2":   -4,
	"2^0.5":  1.41421356237,
	"1/3":    1.0 / 3, "-1 / 4": -0.25, "1/2^3": 0.125, "−1": -1,
	"0.7%": 0.007, "12,5 %": 0.125, "1e1%": 0.1, "0,5": 0.5, "0,125": 0.125, "1,5e-3": 0.0015,
	"1,234.5": 1234.5, "1.234,5": 1234.5, "1,000,000": 1e6, "10 000": 1e4, "1_000": 1000,
}

func TestNumber(t *testing.T) {
	for text, want := range numbers {
		if got, err := Number(text); got != want || err != nil {
			t.Errorf("Number(%q) = %v, %v; want %v", text, got, err, want)
		}
	}
	if zero, _ := Number("-0.0"); math.Signbit(zero) {
		t.Error("−0 kept its sign")
	}
	for text, cause := range map[string]string{
		"": "not a number", "abc": "not a number", "1 2": "not a number", "1/2/3": "not a number", "1,": "not a number",
		"1,000": "thousands", "1/0": "not finite", "1e999": "not finite", "inf": "not finite", "nan": "not finite",
	} {
		_, err := Number(text)
		if err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got the error %v, want one with %q", text, err, cause)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for text := range numbers {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		x, err := Number(text)
		if err != nil {
			return
		}
		if again, err := Number(strconv.FormatFloat(x, 'f', -1, 64)); !numeric.Finite(x) || again != x || err != nil {
			t.Errorf("%q gave %v, which reads back as %v, %v", text, x, again, err)
		}
	})
}
