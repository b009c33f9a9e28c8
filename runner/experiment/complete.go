package experiment

import (
	"fmt"
	"maps"

	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/observable"
)

// Complete has fill give the variants the horizons, stepsizes and tests that they lack, and checks the result.
// Only its first call does anything, and later ones return the same error. Package runner calls it before any run.
func (e *Experiment) Complete(fill func() error) error {
	e.completed.Do(func() {
		e.incomplete = fill()
		for _, v := range e.Variants {
			if e.incomplete != nil {
				return
			}
			if err := v.checkSteps(); err != nil {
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
// and leave the same to the defaults. Complete does not change it.
func (e *Experiment) Fingerprint() string { return e.fingerprint }

func fingerprint(variants []*Variant) string {
	var text []byte
	for _, v := range variants {
		text = fmt.Appendf(text, "%q %q %v\n", v.Name, v.Identity(), v.Stepsizes)
	}
	return shortHash(text)
}

// writeDefaults adds to the resolved experiment the filled-in values that all variants share.
func (e *Experiment) writeDefaults() {
	shared := e.sharedKeys()
	maps.DeleteFunc(shared, func(key, _ string) bool { return key != "horizon" && key != "stepsizes" && key != "tests" })
	for key, value := range shared {
		e.keys[key] = key + ": " + value + "\n"
	}
}

// SetTests gives the variant the tests that have these texts.
func (v *Variant) SetTests(texts []string) (err error) {
	v.Tests = make([]*observable.Test, len(texts))
	for i, text := range texts {
		if v.Tests[i], err = observable.New(text, v.System); err != nil {
			return err
		}
	}
	return nil
}

// RefutableFrom returns the stepsize from which down an order on a test may be refuted.
// A nil test stands for any polynomial.
func (v *Variant) RefutableFrom(test *observable.Test) float64 {
	q := model.Question{Horizon: v.Horizon, Radius: v.Radius}
	if test != nil && (!test.Polynomial || test.Kind.Distributional()) {
		q.Rough = test.Gradient
	}
	return v.System.RefutableFrom(q)
}
