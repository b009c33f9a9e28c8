package load

import (
	"strings"
	"testing"
)

func readChain(text string) (*Environment, error) {
	f, err := Open("chain.csv", "", []byte(text))
	if err != nil {
		return nil, err
	}
	p, _, err := Use(f, Transitions(), func(m *Matrix) (*Environment, error) {
		p, err := Chain(m)
		if err != nil {
			return nil, err
		}
		return p, p.Normalize(false)
	})
	return p, err
}

func dense(p *Environment) [][]float64 {
	rows := make([][]float64, p.N)
	for i := range rows {
		rows[i] = make([]float64, p.N)
	}
	for _, o := range p.Outcomes {
		rows[o.From][o.To] += o.Probability
	}
	return rows
}

func readByState(s *States, text string) ([][]float64, error) {
	m, err := Read("features.csv", []byte(text), s.PerState())
	if err != nil {
		return nil, err
	}
	placed, err := s.ByState(m)
	if err != nil {
		return nil, err
	}
	rows := make([][]float64, s.N)
	for i := range rows {
		rows[i] = placed.RawRowView(i)
	}
	return rows, nil
}

func wantError(t *testing.T, input string, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("%q: got the error %v, want one with %q", input, err, part)
	}
}
