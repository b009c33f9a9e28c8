#!/bin/sh
# Submits, cancels, resubmits and requeues an experiment on a real Slurm, and compares
# the merged tables with those of a single run. `make test-slurm` runs it as
#
#     scripts/slurm-cluster.sh scripts/test-slurm.sh TDSDE
set -eu
if ! grep -qsx 'ClusterName=tdsde' "${SLURM_CONF:-}"; then
	echo "this test cancels jobs, so it runs only under scripts/slurm-cluster.sh" >&2
	exit 2
fi
tdsde=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
trap 'exit 130' INT TERM
cd "$work"

fail() {
	echo "FAIL: $*" >&2
	squeue >&2
	find . -name '*.log' -exec tail -v {} + >&2
	exit 1
}

# await WHAT COMMAND... repeats the command until it succeeds.
await() {
	what=$1 deadline=$(($(date +%s) + 240))
	shift
	until "$@"; do
		[ "$(date +%s)" -lt $deadline ] || fail "timed out waiting for $what"
		sleep 0.2
	done
}

# tasks [SQUEUE OPTION...] lists the array's tasks as ID_INDEX.
tasks() { squeue --noheader --array --name=tdsde --format=%i "$@" | sort; }
indices() { tasks | cut -d _ -f 2 | xargs; }
no_jobs() { [ -z "$(squeue --noheader)" ]; }
is_pending() { tasks --states=PENDING | grep -qx "$1"; }
has_saved() { [ -f "$out/shards/$1/checkpoint.bin" ]; }
submit() { "$tdsde" submit experiment.yaml --shards 3 --out "$out" -- "$@"; }

same_tables() {
	await "the jobs to end" no_jobs
	for table in single/*.parquet; do
		cmp "$table" "$out/${table#single/}" || fail "${table#single/} differs from a single run's"
	done
}

experiment() {
	cat >experiment.yaml <<END
problem: {preset: three-state}
stepsizes: {from: 2^-8, to: 2^-11}
horizon: 8
models: [sde]
paths: $1
END
	"$tdsde" run experiment.yaml --out single --force --quiet >/dev/null
}

echo "== a folder with a backslash"
experiment 3000
out='back\slash %j'
submit
same_tables
for log in merge shard-0 shard-2; do
	[ -s "$out/slurm/$log.log" ] || fail "there is no $log.log"
done

# A shard now takes some seconds, so that it can be caught running.
experiment 600000
out="it's \"5%j\" of \$(touch run) #1"

echo "== submit, and submit again while the jobs are queued"
submit --hold --array=%2 -c 1 --time 10
queued=$(squeue --noheader --array --format=%i | sort)
submit
[ "$queued" = "$(squeue --noheader --array --format=%i | sort)" ] || fail "submitting twice changed the queue"
array=$(tasks | head -n 1 | cut -d _ -f 1)

echo "== let shard 0 finish, cancel shard 1 as it runs, and shard 2 before it starts"
scontrol release "${array}_0" "${array}_1"
await "shard 1 to save" has_saved 1
scancel "${array}_1" "${array}_2"
await "the merge to give up" no_jobs
grep -q 'shards/2' "$out/slurm/merge.log" || fail "the merge did not name a missing shard"
[ ! -e "$out/moments.parquet" ] || fail "the merge wrote tables with shards missing"

echo "== submit what is missing"
submit --hold
[ "$(indices)" = "1 2" ] || fail "shards 1 and 2 were missing, but $(indices) are queued"
array=$(tasks | head -n 1 | cut -d _ -f 1)

echo "== replace a cancelled shard while another is queued"
scancel "${array}_1"
submit
[ "$(squeue --noheader --name=tdsde-merge | wc -l)" -eq 1 ] || fail "there must be one merge job"

echo "== requeue shard 2 as it runs"
scontrol release "${array}_2"
await "shard 2 to save" has_saved 2
scontrol requeue "${array}_2"
await "shard 2 to be requeued" is_pending "${array}_2"
same_tables
[ "$(grep -c interrupted "$out/slurm/shard-2.log")" -eq 1 ] || fail "the log lost the interruption"

echo "== with every shard done, only merge"
rm "$out"/*.parquet
submit --hold
[ -z "$(tasks)" ] || fail "finished shards were queued again"
scontrol release "$(squeue --noheader --format=%i)"
same_tables

[ -z "$(find . -name run)" ] || fail "a folder's name was run as a command"
echo PASS
