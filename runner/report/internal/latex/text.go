package latex

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// escapes are for the characters that TeX acts on, or that its first font encoding prints as others.
// A bracket or a star at the start of a row would belong to the \\ before it.
var escapes = map[rune]string{
	'\\': `\textbackslash{}`, '{': `\{`, '}': `\}`, '$': `\$`, '&': `\&`, '#': `\#`, '%': `\%`, '_': `\_`,
	'^': `\textasciicircum{}`, '~': `\textasciitilde{}`, '"': `\texttt{"}`, '`': "{`}", '[': `{[}`, '*': `{*}`,
	'-': `{-}`, '\'': `{'}`, '…': `\dots{}`, '–': `--`, '—': `---`,
	'ß': `\ss{}`, 'ø': `\o{}`, 'Ø': `\O{}`, 'æ': `\ae{}`, 'œ': `\oe{}`, 'ł': `\l{}`, 'Ł': `\L{}`,
}

// symbols are set as mathematics.
var symbols = map[rune]string{
	'<': `<`, '>': `>`, '|': `|`, '‖': `\|`, '−': `-`, '±': `\pm`, '×': `\times`, '·': `\cdot`, '√': `\surd`,
	'≤': `\le`, '≥': `\ge`, '≈': `\approx`, '∞': `\infty`, '½': `\frac12`, '→': `\to`, '∇': `\nabla`, '′': `{}'`,
	'α': `\alpha`, 'β': `\beta`, 'γ': `\gamma`, 'δ': `\delta`, 'ε': `\varepsilon`, 'η': `\eta`, 'θ': `\theta`,
	'κ': `\kappa`, 'λ': `\lambda`, 'μ': `\mu`, 'ξ': `\xi`, 'π': `\pi`, 'ρ': `\rho`, 'ϱ': `\varrho`, 'σ': `\sigma`,
	'τ': `\tau`, 'φ': `\varphi`, 'χ': `\chi`, 'ω': `\omega`, 'Γ': `\Gamma`, 'Δ': `\Delta`, 'Θ': `\Theta`,
	'Σ': `\Sigma`, 'Φ': `\Phi`,
}

var accents = map[rune]string{
	0x300: "`", 0x301: `'`, 0x302: `^`, 0x303: `~`, 0x304: `=`, 0x306: `u`, 0x307: `.`, 0x308: `"`, 0x30a: `r`,
	0x30b: `H`, 0x30c: `v`, 0x327: `c`,
}

const (
	superscripts = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻⁺ᵀ"
	subscripts   = "₀₁₂₃₄₅₆₇₈₉ₜₖₙₘᵢⱼ"
)

// Text returns LaTeX that prints a text, and does nothing else.
func Text(text string) string {
	var b, formula strings.Builder
	endFormula := func() {
		if formula.Len() > 0 {
			b.WriteString("$" + formula.String() + "$")
			formula.Reset()
		}
	}
	for rest := norm.NFC.String(text); rest != ""; {
		if symbol, length := leadingSymbol(rest); length > 0 {
			formula.WriteString(symbol)
			rest = rest[length:]
			continue
		}
		endFormula()
		r, length := utf8.DecodeRuneInString(rest)
		b.WriteString(character(r))
		rest = rest[length:]
	}
	endFormula()
	return b.String()
}

// leadingSymbol returns the mathematics that a text begins with, and its length there, which is 0 if there is none.
func leadingSymbol(text string) (symbol string, length int) {
	for mark, scripts := range map[string]string{"^": superscripts, "_": subscripts} {
		if length := len(text) - len(strings.TrimLeft(text, scripts)); length > 0 {
			plain := strings.ReplaceAll(norm.NFKC.String(text[:length]), "−", "-")
			return "{}" + mark + "{" + plain + "}", length
		}
	}
	if strings.HasPrefix(text, "θ*") {
		return `{\theta^*}`, len("θ*")
	}
	r, length := utf8.DecodeRuneInString(text)
	if symbols[r] == "" {
		return "", 0
	}
	return "{" + symbols[r] + "}", length
}

// character leaves what pdfLaTeX has no letter for to the engines that read Unicode, and otherwise gives its number.
func character(r rune) string {
	parts := []rune(norm.NFD.String(string(r)))
	switch {
	case escapes[r] != "":
		return escapes[r]
	case unicode.IsSpace(r) || !unicode.IsGraphic(r):
		return " "
	case r <= unicode.MaxASCII:
		return string(r)
	case len(parts) == 2 && parts[0] <= unicode.MaxASCII && accents[parts[1]] != "":
		return `\` + accents[parts[1]] + "{" + string(parts[0]) + "}"
	}
	return fmt.Sprintf(`\ifdefined\Umathcode %c\else{[}U+%04X]\fi{}`, r, r)
}
