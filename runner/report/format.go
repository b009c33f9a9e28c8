package report

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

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

func digits(x float64, n int) string {
	if x == 0 {
		return "0"
	}
	if size := math.Abs(x); size >= 1 && size < 1e6 {
		n = max(n, len(strconv.Itoa(int(size+0.5))))
	}
	return strings.NewReplacer("e-0", "e-", "e+0", "e", "e+", "e", ".e", "e").Replace(strings.TrimSuffix(fmt.Sprintf("%#.*g", n, x), "."))
}

// estimate gives a mean with its 95% interval, to the precision that this supports.
func estimate(mean, stderr *float64) string {
	if mean == nil || stderr == nil || *stderr <= 0 {
		return number(mean)
	}
	half := z95 * *stderr
	n := math.Floor(math.Log10(math.Abs(*mean))) - math.Floor(math.Log10(half)) + 2
	text := digits(*mean, int(min(max(n, 2), 12)))
	if half < 1e-4 && n <= 12 && *mean != 0 && !strings.Contains(text, "e") { // in the mean's notation
		return text + " ± " + strconv.FormatFloat(half, 'f', 1-int(math.Floor(math.Log10(half))), 64)
	}
	return text + " ± " + digits(half, 2)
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

// stepsize writes α as an experiment file would.
func stepsize(alpha float64) string {
	if k, ok := binaryExponent(alpha); ok {
		return fmt.Sprintf("2^%d", k)
	}
	return short(alpha)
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

// sentence ends text with a full stop.
func sentence(text string) string { return strings.TrimRight(text, ". \n") + "." }

// groups collects items under texts, so that a reason is given once for all it applies to.
type groups struct {
	texts []string
	items map[string][]string
}

func (g *groups) add(text, item string) {
	if text == "" || slices.Contains(g.items[text], item) {
		return
	}
	if g.items == nil {
		g.items = map[string][]string{}
	}
	if g.items[text] == nil {
		g.texts = append(g.texts, text)
	}
	g.items[text] = append(g.items[text], item)
}

// lines writes "a and b: text." for each text.
func (g *groups) lines() []string {
	return collect(g.texts, func(text string) string { return list(g.items[text]) + ": " + sentence(text) })
}

func collect[T, U any](items []T, f func(T) U) []U {
	out := make([]U, len(items))
	for i, item := range items {
		out[i] = f(item)
	}
	return out
}

// where returns the rows that pass keep. It copies only those.
func where[T any](rows []T, keep func(*T) bool) []T {
	var out []T
	for i := range rows {
		if keep(&rows[i]) {
			out = append(out, rows[i])
		}
	}
	return out
}

// spread returns at most n ≥ 2 of the items, evenly spaced, the first and last among them.
func spread[T any](items []T, n int) []T {
	if len(items) <= n {
		return items
	}
	out := make([]T, n)
	for i := range out {
		out[i] = items[(i*(len(items)-1)+(n-1)/2)/(n-1)]
	}
	return out
}
