// Package observe reads estimates from the sums of a job's paths, and decides whether their error bars are honest.
// It does not import package theory, so no exact mean can enter an estimate or that decision.
//
// A [Cell] is one stepsize. A [Sample] is the finished paths of one process there, and a [Measurement] one estimate
// from them. An [Observation] is a sample's measurements of every test over the run. Everywhere, test and step are
// places in the lists of tests and of recorded steps.
//
// Begin with observation.go. doubts.go says when a measurement loses its error bar.
package observe
