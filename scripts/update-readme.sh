#!/bin/sh
# Redraws the README's figures and rewrites its table of claims, from fresh runs.
# Usage, from the top of the checkout: scripts/update-readme.sh TDSDE
set -eu
tdsde=$1
begin='<!-- claims -->' end='<!-- /claims -->'
if [ "$(grep -xF -e "$begin" -e "$end" README.md | tr -d '\n')" != "$begin$end" ]; then
	echo "README.md needs one line $begin and, below it, one line $end" >&2
	exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$tdsde" reproduce --out "$work/claims"
"$tdsde" run --out "$work/default"
{
	sed "\\|^$begin\$|q" README.md
	"$tdsde" report --markdown "$work/claims"
	sed -n "\\|^$end\$|,\$p" README.md
} >"$work/README.md"
cp "$work/default/figures/weak-error.svg" docs/weak-error.svg
cp "$work/default/figures/law-theta1.svg" docs/law.svg
cp "$work/README.md" README.md
