package words

import "testing"

func TestNumbers(t *testing.T) {
	for got, want := range map[string]string{
		Number(new(0.0)):                      "0",
		Number(new(4.58361)):                  "4.584",
		Number(new(123456.7)):                 "123457",
		Number(new(-1.5e-7)):                  "-1.500e-7",
		Number(new(9999.7)):                   "9999.7",
		Number(new(2e300)):                    "2.000e300",
		plusMinus(new(1e8+0.25), new(0.01)):   "100000000.250 ± 0.020",
		plusMinus(new(0.0), new(0.5)):         "0 ± 0.98",
		plusMinus(new(0.004463), new(2.6e-5)): "0.004463 ± 0.000051",
		Order(new(-0.001)):                    "0.00",
		plusMinus(new(0.5), nil):              "0.5000 ± ?",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestAHalfWidthThatRoundsUpKeepsTheDecimalsOfItsMean(t *testing.T) {
	if got := Estimate(new(0.578624), new(0.000998/Z95), nil, nil); got != "0.5786 ± 0.0010" {
		t.Errorf("got %s", got)
	}
}
