package main

import (
	"testing"

	"github.com/tdsde/tdsde/runner"
	"github.com/tdsde/tdsde/runner/tables"
)

func TestCheckFailsWithTheSelfCheck(t *testing.T) {
	for _, c := range []struct {
		problem tables.Problem
		status  int
	}{
		{tables.Problem{}, 0},
		{tables.Problem{CheckCount: 9, CheckWorst: new(3.0), CheckLimit: new(5.0)}, 0},
		{tables.Problem{CheckCount: 9, CheckWorst: new(6.0), CheckLimit: new(5.0)}, exitCheckFailed},
		{tables.Problem{CheckCount: 9, CheckLimit: new(5.0)}, exitCheckFailed}, // infinitely far off
	} {
		set := &tables.Set{Problems: []tables.Problem{{}, c.problem}}
		if status := statusOf(runner.Check(set)); status != c.status {
			t.Errorf("%+v: status %d, want %d", c.problem, status, c.status)
		}
	}
}
