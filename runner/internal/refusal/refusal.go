// Package refusal marks an error that lies in what was asked for, so that asking again will not help.
package refusal

import (
	"errors"
	"fmt"
)

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// New is fmt.Errorf for a refusal.
func New(format string, args ...any) error { return refusal{fmt.Errorf(format, args...)} }

// Is reports whether err is a refusal or wraps one.
func Is(err error) bool { return errors.As(err, new(refusal)) }
