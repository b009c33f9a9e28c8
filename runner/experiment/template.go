package experiment

import (
	_ "embed"
	"fmt"
	"strings"

	"github.com/tdsde/tdsde/runner/experiment/internal/document"
	"github.com/tdsde/tdsde/runner/experiment/internal/problem"
)

//go:embed template/problem.yaml
var ownProblem string

//go:embed template/settings.yaml
var otherSettings string

// Template returns a commented experiment that runs as it is: on a preset, or,
// for "", on a small problem that is typed out.
func Template(preset string) (string, error) {
	if preset == "" {
		return ownProblem + otherSettings, nil
	}
	info, err := problem.FindPreset(&node{From: &document.Source{Name: "init"}, Text: preset})
	if err != nil {
		return "", &Error{Err: err}
	}
	var text strings.Builder
	fmt.Fprintf(&text, "# The preset %s: %s.\n# Run it with: tdsde run FILE\nproblem:\n  preset: %[1]s\n",
		info.Name, info.Summary)
	for _, p := range info.Parameters {
		fmt.Fprintf(&text, "  %-32s # %s\n", p.Name+": "+document.FormatNumber(p.Default), p.Summary)
	}
	text.WriteString(`  # Any other key replaces that part of the preset:
  # discount: 0.9
  # features: {kind: fourier, order: 1}
  # reward_noise: {kind: uniform, std: 0.5}
`)
	return text.String() + otherSettings, nil
}
