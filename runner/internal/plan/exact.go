package plan

import (
	"fmt"
	"math"
	"slices"

	"github.com/tdsde/tdsde/estimators"
	"github.com/tdsde/tdsde/model"
	"github.com/tdsde/tdsde/model/cost"
	"github.com/tdsde/tdsde/model/exact"
	"github.com/tdsde/tdsde/runner/experiment"
)

// A Calculation is the exact work on the tests of one degree in a cell: for all the processes together, or for one.
type Calculation struct {
	Purchase
	Degree  int
	Process model.Process
}

// Calculations lists the exact work of a cell, whether or not it was bought.
type Calculations struct {
	Moments    []*Calculation // of all the processes, by degree
	Biases     []*Calculation // of the integrator, by simulated model and degree
	Stationary []*Calculation // by process and degree; each is what its degree adds to the lower ones
	Covariance Purchase       // as predicted
}

// SolvesExactly reports whether the variant has exact moments.
func (v *Variant) SolvesExactly() bool { return v.Exact != experiment.Off && v.Radius == 0 }

// ExactRequest asks for the cell's exact moments of one degree, or of all if that is 0.
func (c *Cell) ExactRequest(degree int, budget float64) exact.Request {
	v := c.Variant
	r := exact.Request{
		System: v.System,
		Alpha:  c.Alpha,
		Steps:  c.Steps,
		Tests:  v.Tests,
		Models: v.Models,
		Budget: budget,
	}
	if degree > 0 {
		return r.OfDegree(degree)
	}
	return r
}

// momentsPrice returns the price of the cell's exact moments of one degree.
func (c *Cell) momentsPrice(degree int) float64 {
	work := fmt.Sprintf("moments of degree %d with %v", degree, c.Variant.Models)
	return c.price(work, func() float64 { return exact.SolveCost(c.ExactRequest(degree, math.Inf(1))) })
}

func newCalculation(process model.Process, degree int, price float64) *Calculation {
	return &Calculation{Purchase: Purchase{Price: price}, Degree: degree, Process: process}
}

// priceCalculations lists the cell's exact work. It comes after the paths.
func (c *Cell) priceCalculations() {
	v := c.Variant
	for _, degree := range exact.Degrees(v.Tests) {
		if v.SolvesExactly() {
			c.Moments = append(c.Moments, newCalculation(model.TD, degree, c.momentsPrice(degree)))
		}
		for _, j := range c.Jobs {
			if !j.Spec.Process.Discrete() && v.Radius == 0 {
				c.Biases = append(c.Biases, newCalculation(j.Spec.Process, degree, j.biasPrice(degree)))
			}
		}
	}
	if v.Radius == 0 && v.System.NoModels() == nil {
		c.Covariance.Price = c.price(fmt.Sprintf("predicted covariance with %v", v.Models), func() float64 {
			return exact.PredictCovarianceCost(c.ExactRequest(0, 0))
		})
	}
	if v.Exact == experiment.Off || v.NoFloor().Absent() {
		return
	}
	for _, process := range v.Processes {
		lowerDegrees := 0.0 // their price
		for _, degree := range exact.Degrees(v.FloorTests) {
			price := c.stationaryPrice(process, degree)
			c.Stationary = append(c.Stationary, newCalculation(process, degree, price-lowerDegrees))
			if math.IsInf(price, 1) {
				break
			}
			lowerDegrees = price
		}
	}
}

// biasPrice returns the price of the exact bias of the job's integrator, on the tests of one degree.
func (j *Job) biasPrice(degree int) float64 {
	c, process := j.Cell, j.Spec.Process
	return c.price(fmt.Sprintf("bias of degree %d of %s", degree, process), func() float64 {
		return exact.SchemeBiasCost(c.ExactRequest(degree, math.Inf(1)), process, degree, j.Spec.Mesh)
	})
}

// stationaryPrice returns the price of a process's stationary moments up to a degree.
func (c *Cell) stationaryPrice(process model.Process, degree int) float64 {
	s := c.Variant.System
	return c.price(fmt.Sprintf("stationary moments of degree %d of %s", degree, process), func() float64 {
		price := exact.StationaryCost(s.Base, process, c.Alpha, degree)
		if s.Iterate != model.Last {
			price += exact.StationaryCost(s, process, c.Alpha, degree)
		}
		return price
	})
}

// StationaryOf returns the stationary values of a process, of all degrees, as one purchase. It reports
// false if none are wanted.
func (c *Cell) StationaryOf(process model.Process) (all Purchase, wanted bool) {
	for _, work := range c.Stationary {
		if work.Process == process {
			all, wanted = Purchase{all.Price + work.Cost(), all.Allowance + work.Allowance}, true
		}
	}
	return all, wanted
}

// buyCalculations spends the budget on exact work.
func (v *Variant) buyCalculations() {
	var moments, biases, stationary, covariances []*Purchase
	for _, c := range v.Cells {
		moments, biases = append(moments, purchases(c.Moments)...), append(biases, purchases(c.Biases)...)
		stationary, covariances = append(stationary, purchases(c.Stationary)...), append(covariances, &c.Covariance)
	}
	if v.Exact == experiment.On {
		for _, p := range slices.Concat(moments, stationary, covariances) {
			if p.Price <= unlimited {
				p.Allowance = unlimited
			}
		}
		v.buy(biases, extraShare)
		return
	}
	v.buy(moments, v.shareForMoments())
	if v.AddsPaths() {
		v.returnIdleMoments()
	}
	extra := min(extraShare, v.shareForMoments()/4)
	v.buy(biases, extra)
	v.buy(covariances, extra)
	switch why := v.NoFloor().reason; {
	case v.Floor == experiment.On:
		v.buy(stationary, extraShare)
	case (why == floorIsOff || why == notByEpisode) && len(v.Jobs()) > 0:
		v.buy(stationary, extra/4)
	default:
		v.buy(stationary, extra)
	}
}

func purchases(calculations []*Calculation) (all []*Purchase) {
	for _, c := range calculations {
		all = append(all, &c.Purchase)
	}
	return all
}

func (v *Variant) shareForMoments() float64 {
	if v.AddsPaths() {
		return momentsShare
	}
	if v.Steps > 0 && v.simulates(model.TD) {
		return min(max(v.pathsShare(), leastRankedShare), 2*momentsShare)
	}
	return 2 * momentsShare
}

// pathsShare returns the share of the budget that the jobs so far cost.
func (v *Variant) pathsShare() float64 { return costOf(v.Jobs()) / cost.Of(v.Budget+1) } // a budget may be 0

// returnIdleMoments gives back to the paths what costly moments took at too few stepsizes for a verdict.
func (v *Variant) returnIdleMoments() {
	for _, degree := range exact.Degrees(v.Tests) {
		bought := slices.DeleteFunc(v.momentsOf(degree), func(c *Calculation) bool { return c.Allowance == 0 })
		for _, c := range bought {
			if len(bought) < min(len(v.Cells), estimators.MinPoints) && c.Price > v.share(selfCheckShare) {
				v.left, c.Allowance = v.left+c.Price, 0
			}
		}
	}
}

func (v *Variant) momentsOf(degree int) (all []*Calculation) {
	for _, c := range v.Cells {
		for _, calculation := range c.Moments {
			if calculation.Degree == degree {
				all = append(all, calculation)
			}
		}
	}
	return all
}

// BudgetForMoments returns a budget under which the moments of a degree are bought at every stepsize,
// with room for an overrun.
func (v *Variant) BudgetForMoments(degree int) float64 {
	dearest, total := 0.0, 0.0
	for _, c := range v.momentsOf(degree) {
		dearest = max(dearest, c.Price, c.Allowance) // one that was bought has then run past its allowance
	}
	for _, c := range v.Cells {
		for _, calculation := range c.Moments {
			if calculation.Price <= dearest {
				total += calculation.Price
			}
		}
	}
	return leastOverrun * max(total, dearest) / momentsShare
}

// ExactCost is that of all the exact values that were bought, and of the surveys.
func (v *Variant) ExactCost() (total float64) {
	for _, c := range v.Cells {
		total += c.Covariance.Cost()
		for _, j := range c.Jobs {
			total += j.SurveyCost()
		}
		for _, calculation := range slices.Concat(c.Moments, c.Biases, c.Stationary) {
			total += calculation.Cost()
		}
	}
	return total
}
