// Package estimators turns samples into statements with honest error bars:
// mergeable moments, simultaneous intervals, order fits and verdicts. It knows nothing of TD.
package estimators
