// Package extending holds only tests. They add an algorithm and a model, each in one file, and run them end to end.
// Copy residual_test.go into model/algorithm, or euler_test.go into model/diffusion, to begin your own.
// They have a package to themselves because a registered model joins every experiment's default models.
package extending
