// Package configs holds the example experiments that the program embeds.
package configs

import _ "embed"

// Default is the experiment that runs when no file is named.
//
//go:embed default.yaml
var Default []byte
