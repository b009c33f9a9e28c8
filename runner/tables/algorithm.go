package tables

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// parameterColumns returns the columns that hold one parameter of the algorithm each, by its name.
func (p *Problem) parameterColumns() map[string]**float64 {
	return map[string]**float64{"lambda": &p.Lambda, "eta": &p.Eta, "beta": &p.Beta}
}

// SetAlgorithm fills in the algorithm's kind and its parameters.
func (p *Problem) SetAlgorithm(kind string, parameters map[string]float64) {
	var others []string
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		if column, has := p.parameterColumns()[name]; has {
			*column = new(parameters[name])
		} else {
			others = append(others, fmt.Sprintf("%s=%g", name, parameters[name]))
		}
	}
	p.Algorithm, p.OtherParameters = kind, strings.Join(others, ",")
}

// AlgorithmParameters returns the algorithm's parameters by name.
func (p *Problem) AlgorithmParameters() map[string]float64 {
	parameters := map[string]float64{}
	for name, column := range p.parameterColumns() {
		if *column != nil {
			parameters[name] = **column
		}
	}
	for other := range strings.SplitSeq(p.OtherParameters, ",") {
		name, text, _ := strings.Cut(other, "=")
		if value, err := strconv.ParseFloat(text, 64); err == nil {
			parameters[name] = value
		}
	}
	return parameters
}
