#!/bin/sh
# Redraws the manual's figures and rewrites the evidence in docs/reference/claims.md, from fresh runs.
# It fails if the README gives a claim another outcome than the one measured.
# Usage, from the top of the checkout: scripts/update-readme.sh TDSDE
set -eu
tdsde=$1
page=docs/reference/claims.md begin='<!-- evidence -->' end='<!-- /evidence -->'
if [ "$(grep -xF -e "$begin" -e "$end" "$page" | tr -d '\n')" != "$begin$end" ]; then
	echo "$page needs one line $begin and, below it, one line $end" >&2
	exit 1
fi
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

"$tdsde" reproduce --out "$work/claims"
"$tdsde" run --out "$work/default"
"$tdsde" run --out "$work/law" --set 'tests=[law(theta1)]' --set 'models=[sde, iid]' --set paths=1e6 \
	--set 'stepsizes={from: 2^-4, to: 2^-8}' --set floor=false
"$tdsde" report "$work/default" --tests 'var(theta1)' --models sde,iid,ode --width 3.25 --out "$work/column"
"$tdsde" report --markdown "$work/claims" >"$work/evidence.md"
{
	sed "\\|^$begin\$|q" "$page"
	cat "$work/evidence.md"
	sed -n "\\|^$end\$|,\$p" "$page"
} >"$work/page.md"
cp "$work/default/figures/weak-error.svg" docs/images/weak-error.svg
cp "$work/column/figures/weak-error.svg" docs/images/variance.svg
cp "$work/law/figures/law-theta1.svg" docs/images/law.svg
cp "$work/page.md" "$page"

tail -n +3 "$work/evidence.md" | tr -d ' ' | while IFS='|' read -r _ claim _ outcome _; do
	grep -q "^| \`$claim\` |.*| ${outcome}[ :]" README.md || {
		echo "README.md does not say that $claim is measured as: $outcome" >&2
		exit 1
	}
done
