package experiment

import (
	"fmt"

	"github.com/tdsde/tdsde/runner/experiment/internal/document"
)

// Complete has fill give the variants the horizons, stepsizes, tests and models that they lack, and checks the result.
// Only its first call does anything, and later ones return the same error. Package runner calls it before any run.
func (e *Experiment) Complete(fill func() error) error {
	e.completed.Do(func() {
		e.fingerprint = fingerprint(e.Variants)
		e.incomplete = fill()
		for _, v := range e.Variants {
			if e.incomplete != nil {
				return
			}
			if err := v.checkLength(); err != nil {
				e.incomplete = &Error{Variant: v.Name, Err: err}
			}
		}
		if e.keys != nil {
			e.writeDefaults()
		}
	})
	return e.incomplete
}

// Fingerprint is the same for experiments that ask for the same, paths and budget aside,
// and leave the same to the defaults. Complete sets it before it fills anything in.
func (e *Experiment) Fingerprint() string { return e.fingerprint }

func fingerprint(variants []*Variant) string {
	var text []byte
	for _, v := range variants {
		text = fmt.Appendf(text, "%q %q %v\n", v.Name, v.Identity(), v.Stepsizes)
	}
	return document.ShortHash(text)
}

// writeDefaults adds to the resolved experiment the filled-in values that all variants share.
func (e *Experiment) writeDefaults() {
	shared := e.sharedKeys()
	for _, key := range []string{"horizon", "stepsizes", "tests", "models", "paths"} {
		if value, ok := shared[key]; ok {
			e.keys[key] = key + ": " + value + "\n"
		}
	}
}
