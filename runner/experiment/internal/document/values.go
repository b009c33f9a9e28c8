package document

import (
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tdsde/tdsde/model/load"
	"github.com/tdsde/tdsde/runner/tables"
)

// FormatNumber is the canonical spelling of a number.
func FormatNumber(x float64) string { return tables.SweptName(x) }

// Number reads a finite one.
func (n *Node) Number() (float64, error) {
	if !n.IsScalar() {
		return 0, n.Errorf("expected a number, not %s%s", n.Describe(), n.SweepHint())
	}
	x, err := load.Number(n.Text)
	if err != nil {
		return 0, n.Wrap(err)
	}
	n.Text = FormatNumber(x)
	return x, nil
}

// SweepHint ends the message for a value that should have been one number.
func (n *Node) SweepHint() string {
	if n.IsList() {
		return "; to try several values, put the list under sweep"
	}
	return "; write it like 0.001, 1e-3, 2^-10 or 1/3"
}

// Between reads a number from least to most.
func (n *Node) Between(least, most float64) (float64, error) {
	x, err := n.Number()
	if err == nil && (x < least || x > most) {
		err = n.Errorf("%s is out of range; give a number from %s to %s",
			n.Text, FormatNumber(least), FormatNumber(most))
	}
	return x, err
}

// Positive reads a number above 0.
func (n *Node) Positive() (float64, error) {
	x, err := n.Number()
	if err == nil && x <= 0 {
		err = n.Errorf("%s is not positive; give a number above 0", n.Text)
	}
	return x, err
}

var (
	groupedCount = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+$`)
	pointedCount = regexp.MustCompile(`^[1-9]\d{0,2}\.000$`)
)

// Count reads a whole number. In one, 10,000 can only be ten thousand.
func (n *Node) Count(least, most float64) (int, error) {
	if groupedCount.MatchString(n.Text) {
		n.Text = strings.ReplaceAll(n.Text, ",", "")
	}
	if pointedCount.MatchString(n.Text) {
		return 0, n.Errorf("%s may have a decimal point or a thousands separator; write it without either", n.Text)
	}
	x, err := n.Between(least, most)
	if err == nil && x != math.Trunc(x) {
		err = n.Errorf("%s is not a whole number; give one", n.Text)
	}
	return int(x), err
}

// Seed reads all 64 bits of a seed, which a float64 cannot hold.
func (n *Node) Seed() (uint64, error) {
	if seed, err := strconv.ParseUint(n.Text, 10, 64); err == nil {
		n.Text = strconv.FormatUint(seed, 10)
		return seed, nil
	}
	seed, err := n.Count(0, 1<<53)
	return uint64(seed), err
}

// Is reports whether n is one of the words, in any case, and if so respells it as the first.
func (n *Node) Is(words ...string) bool {
	if n == nil || !n.IsScalar() || !slices.Contains(words, wordSeparators.Replace(strings.ToLower(n.Text))) {
		return false
	}
	n.Text = words[0]
	return true
}

var wordSeparators = strings.NewReplacer("_", "-", " ", "-")

// Choice returns which of the words n is.
func (n *Node) Choice(what string, words ...string) (int, error) {
	if i := slices.IndexFunc(words, func(word string) bool { return n.Is(word) }); i >= 0 {
		return i, nil
	}
	if !n.IsScalar() {
		return 0, n.Errorf("expected one %s, not %s; the choices are %s",
			what, n.Describe(), strings.Join(words, ", "))
	}
	return 0, n.Errorf("unknown %s %s; %s", what, n.Describe(), Suggest(n.Text, words))
}

// Choose returns the option that n names.
func Choose[T any](n *Node, what string, options []T, name func(T) string) (T, error) {
	names := make([]string, len(options))
	for i, option := range options {
		names[i] = name(option)
	}
	i, err := n.Choice(what, names...)
	return options[i], err
}

// Optional returns what read makes of n, or the fallback if n is nil.
func Optional[T any](n *Node, fallback T, read func(*Node) (T, error)) (T, error) {
	if n == nil {
		return fallback, nil
	}
	return read(n)
}

// Boolean reads true or false.
func (n *Node) Boolean() (bool, error) {
	switch {
	case n.Is("true", "yes", "on"):
		return true, nil
	case n.Is("false", "no", "off"):
		return false, nil
	}
	return false, n.Errorf("expected true or false, not %s", n.Describe())
}

// Entries returns a list's items. Anything else stands for a list of one.
func (n *Node) Entries() []*Node {
	if n.IsList() {
		return n.Items
	}
	return []*Node{n}
}

// Listed is entries for values that hold no comma, so that "a, b" can stand for [a, b].
func (n *Node) Listed() []*Node {
	if n.IsScalar() && strings.Contains(n.Text, ",") && !strings.ContainsAny(n.Text, `"'`) {
		if _, err := load.Number(n.Text); err != nil {
			for part := range strings.SplitSeq(n.Text, ",") {
				n.Items = append(n.Items, n.Scalar(strings.TrimSpace(part)))
			}
			n.kind, n.Text = list, ""
		}
	}
	return n.Entries()
}

// IsNumber reports whether n is a scalar meant as a number, well typed or not,
// rather than as a file's name.
func (n *Node) IsNumber() bool {
	_, err := load.Number(n.Text)
	mistyped := strings.Trim(n.Text, "0123456789+-.,/^% ") == ""
	notFinite := n.Is("nan", ".nan") || n.Is("inf", ".inf", "-inf", "-.inf")
	return n.IsScalar() && (err == nil || mistyped || notFinite)
}

// State reads the name of a state.
func (n *Node) State(states *load.States) (int, error) {
	if !n.IsScalar() {
		return 0, n.Errorf("expected a state, not %s", n.Describe())
	}
	state, err := states.Find(n.Text)
	if err != nil {
		return 0, n.Wrap(err)
	}
	n.Text = states.Label(state)
	return state, nil
}

// Fraction reads a number from 0 up to 1, but not 1.
func (n *Node) Fraction() (float64, error) {
	x, err := n.Number()
	if err == nil && (x < 0 || x >= 1) {
		err = n.Errorf("%s is out of range; give a fraction of at least 0 and under 1", n.Text)
	}
	return x, err
}
