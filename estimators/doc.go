// Package estimators turns samples into statements with honest error bars. It knows nothing of TD.
//
// Sums such as [Moments] merge without loss and give an [Estimate]. The largest value of a [Curve]
// of estimates is a [Peak], which is resolved if its interval is narrow enough. Resolved peaks at
// several stepsizes give a [Fit] of their order, on which [Fit.Judge] passes a [Verdict].
// An [Agreement] checks many estimates against exact values at once.
//
// Begin with peak.go, order.go and verdict.go. tail.go has the rule for when an error bar is honest.
//
// Every interval is a 95% one. A bias is an error that more samples do not shrink, and is known by a bound.
package estimators
