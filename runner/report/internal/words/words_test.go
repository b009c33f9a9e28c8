package words

import "testing"

func TestSentencesKeepTheSpellingOfNames(t *testing.T) {
	for note, want := range map[string]string{
		"":                                "",
		"it is low; add paths.":           "It is low. Add paths.",
		"no value; moments.parquet says":  "No value. moments.parquet says.",
		"sde is off; sqerr is; θ* is far": "sde is off. sqerr is. θ* is far.",
		"var(theta1) is open; theta1 too": "var(theta1) is open. theta1 too.",
	} {
		if got := Sentences(note); got != want {
			t.Errorf("%q became %q, want %q", note, got, want)
		}
	}
}
