version: "2"

linters:
  default: standard
  enable:
    - errorlint
    - forbidigo
    - gocritic
    - lll
    - misspell
    - nolintlint
    - revive
    - unconvert
    - unparam
  settings:
    errcheck:
      # A line that cannot be printed has nowhere to be reported.
      exclude-functions: [fmt.Fprint, fmt.Fprintf, fmt.Fprintln]
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(floats\.Sum|mat\.Sum|stat\.Mean)$
          msg: its bits depend on memory alignment; add in a plain loop
    gocritic:
      # Matrices take capitals, as in the mathematics.
      disabled-checks: [captLocal]
    lll:
      line-length: 120
      tab-width: 4
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    rules:
      - path: _test\.go$
        linters: [forbidigo]
      # avo is meant to be dot-imported, so that a generator reads like assembly.
      - source: github\.com/mmcloughlin/avo/
        text: dot-imports

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
