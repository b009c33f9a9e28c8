package experiment

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model/load"
)

// formatNumber is the canonical spelling of a number.
func formatNumber(x float64) string {
	if size := math.Abs(x); size != 0 && (size < 1e-12 || size >= 1e18) {
		return strconv.FormatFloat(x, 'g', -1, 64)
	}
	return strconv.FormatFloat(x, 'f', -1, 64)
}

func (n *node) number() (float64, error) {
	if n.kind != scalar {
		return 0, n.errorf("expected a number, not %s%s", n.describe(), n.sweepHint())
	}
	x, err := load.Number(n.text)
	if err != nil {
		return 0, n.errorf("%w", err)
	}
	n.text = formatNumber(x)
	return x, nil
}

func (n *node) sweepHint() string {
	if n.kind == list {
		return "; to try several values, put the list under sweep"
	}
	return "; write it like 0.001, 1e-3, 2^-10 or 1/3"
}

func (n *node) between(least, most float64) (float64, error) {
	x, err := n.number()
	if err == nil && (x < least || x > most) {
		err = n.errorf("%s is out of range; give a number from %s to %s", n.text, formatNumber(least), formatNumber(most))
	}
	return x, err
}

func (n *node) positive() (float64, error) {
	x, err := n.number()
	if err == nil && x <= 0 {
		err = n.errorf("%s is not positive; give a number above 0", n.text)
	}
	return x, err
}

var (
	groupedCount = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+$`)
	pointedCount = regexp.MustCompile(`^[1-9]\d{0,2}\.000$`)
)

// count reads a whole number. In one, 10,000 can only be ten thousand.
func (n *node) count(least, most float64) (int, error) {
	if groupedCount.MatchString(n.text) {
		n.text = strings.ReplaceAll(n.text, ",", "")
	}
	if pointedCount.MatchString(n.text) {
		return 0, n.errorf("%s may have a decimal point or a thousands separator; write it without either", n.text)
	}
	x, err := n.between(least, most)
	if err == nil && x != math.Trunc(x) {
		err = n.errorf("%s is not a whole number; give one", n.text)
	}
	return int(x), err
}

// seed reads all 64 bits of a seed, which a float64 cannot hold.
func (n *node) seed() (uint64, error) {
	if seed, err := strconv.ParseUint(n.text, 10, 64); err == nil {
		n.text = strconv.FormatUint(seed, 10)
		return seed, nil
	}
	seed, err := n.count(0, 1<<53)
	return uint64(seed), err
}

// is reports whether n is one of the words, in any case, and if so respells it as the first.
func (n *node) is(words ...string) bool {
	if n == nil || n.kind != scalar || !slices.Contains(words, plainWord(n.text)) {
		return false
	}
	n.text = words[0]
	return true
}

var wordSeparators = strings.NewReplacer("_", "-", " ", "-")

func plainWord(text string) string { return wordSeparators.Replace(strings.ToLower(text)) }

// choice returns which of the words n is.
func (n *node) choice(what string, words ...string) (int, error) {
	if i := slices.IndexFunc(words, func(word string) bool { return n.is(word) }); i >= 0 {
		return i, nil
	}
	if n.kind != scalar {
		return 0, n.errorf("expected one %s, not %s; the choices are %s", what, n.describe(), strings.Join(words, ", "))
	}
	return 0, n.errorf("unknown %s %s; %s", what, n.describe(), suggest(n.text, words))
}

func (n *node) mode() (Mode, bool) {
	switch {
	case n.is("true", "yes", "on"):
		return On, true
	case n.is("false", "no", "off"):
		return Off, true
	}
	return Auto, n.is("auto")
}

func (n *node) boolean() (bool, error) {
	mode, _ := n.mode()
	if mode == Auto {
		return false, n.errorf("expected true or false, not %s", n.describe())
	}
	return mode == On, nil
}

// entries returns a list's items. Anything else stands for a list of one.
func (n *node) entries() []*node {
	if n.kind == list {
		return n.items
	}
	return []*node{n}
}

// listed is entries for values that hold no comma, so that "a, b" can stand for [a, b].
func (n *node) listed() []*node {
	if n.kind == scalar && strings.Contains(n.text, ",") && !strings.ContainsAny(n.text, `"'`) {
		if _, err := load.Number(n.text); err != nil {
			for part := range strings.SplitSeq(n.text, ",") {
				item := n.child(scalar)
				item.text, n.items = strings.TrimSpace(part), append(n.items, item)
			}
			n.kind, n.text = list, ""
		}
	}
	return n.entries()
}

// isNumber reports whether n is a scalar meant as a number, well typed or not,
// rather than as a file's name.
func (n *node) isNumber() bool {
	_, err := load.Number(n.text)
	mistyped := strings.Trim(n.text, "0123456789+-.,/^% ") == ""
	notFinite := n.is("nan", ".nan") || n.is("inf", ".inf", "-inf", "-.inf")
	return n.kind == scalar && (err == nil || mistyped || notFinite)
}

// state reads the name of a state.
func (n *node) state(states *load.States) (int, error) {
	if n.kind != scalar {
		return 0, n.errorf("expected a state, not %s", n.describe())
	}
	state, err := states.Find(n.text)
	if err != nil {
		return 0, n.errorf("%w", err)
	}
	n.text = states.Label(state)
	return state, nil
}
