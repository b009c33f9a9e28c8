// Package verdict decides every verdict, for run, --check, the report and reproduce alike. It calculates no weak
// error and words no advice. Begin with series.go.
//
// From weak errors to a verdict, for tabulate and the claims:
//
//   - [Question.Expectation] gives the order expected of a model on a test, with the guards that go with it. For an
//     error that is not a model's weak error, fill in an [Expectation] by hand.
//   - [Question.RefutableFrom] is the chief guard: the stepsize from which down a low order counts.
//   - A [Series] is an expectation and the errors by stepsize. [Series.Exact] and [Series.Simulated] each give a
//     [Result], and [Series.Verdict] joins the two. If a run has judged the simulated errors already, pass the verdict
//     of its simulated row to [Series.VerdictGiven].
//
// From the tables, for the report, --check and --json:
//
//   - [Findings] pairs the rows of rates, and gives the joined verdict on each model and test, whether or not the
//     tables are old enough to lack that column.
//   - [Leading] gives the verdict that leads several findings, and [Refutations] those that rule a rival out.
//   - [SelfCheckFailed] reads a row of problems.
//
// The verdicts themselves, and the statistical rule for one fit, are in package estimators.
package verdict
