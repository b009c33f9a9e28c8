#!/bin/sh
# Runs a command beside a private one-node Slurm cluster, and stops the cluster when it ends:
#
#     scripts/slurm-cluster.sh COMMAND [ARGUMENT...]      (`sh` gives a shell to try things in)
#
# The cluster runs as the current user and listens on loopback only, on SLURM_PORT
# (16817) and the port after it. It needs Debian's slurmctld, slurmd, slurm-client and munge.
set -eu
PATH=$PATH:/usr/sbin

if [ $# -eq 0 ]; then
	echo "usage: $0 COMMAND [ARGUMENT...]" >&2
	exit 2
fi
for program in mungekey munged slurmctld slurmd sbatch; do
	if ! command -v $program >/dev/null; then
		echo "$program is missing: apt-get install slurmctld slurmd slurm-client munge" >&2
		exit 1
	fi
done
# Slurm's daemons bind to the address of the host's name.
host=$(hostname -s)
if ! getent ahostsv4 "$(hostname)" | head -n 1 | grep -q '^127\.'; then
	echo "$(hostname) does not resolve to loopback, so the cluster would listen outside; map it in /etc/hosts" >&2
	exit 1
fi
address=$(getent ahostsv4 "$(hostname)" | awk '{ print $1; exit }')
port=${SLURM_PORT:-16817}

dir=$(mktemp -d)
chmod 755 "$dir" # munged insists that everyone can reach its socket
mkdir "$dir/state" "$dir/spool"
export SLURM_CONF="$dir/slurm.conf"
cat >"$SLURM_CONF" <<END
ClusterName=tdsde
SlurmctldHost=$host($address)
SlurmctldPort=$port
SlurmdPort=$((port + 1))
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$dir/munge.socket,cred_expire=10
SlurmUser=$(id -un)
SlurmdUser=$(id -un)
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/spool
SlurmctldPidFile=$dir/slurmctld.pid
SlurmdPidFile=$dir/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
MailProg=/bin/true
NodeName=$host NodeAddr=$address CPUs=4
PartitionName=local Nodes=$host Default=YES
END

# within SECONDS COMMAND... repeats the command until it succeeds.
within() {
	deadline=$(($(date +%s) + $1))
	shift
	until "$@"; do
		[ "$(date +%s)" -lt $deadline ] || return 1
		sleep 0.2
	done
}
node_is_idle() { [ "$(sinfo --noheader --format=%T 2>/dev/null)" = idle ]; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }

daemons=
start() {
	# In a session of its own, so that Ctrl-C leaves it up until its jobs are cancelled.
	setsid "$@" >>"$dir/log" 2>&1 &
	daemons="$! $daemons"
}
ready=false
stop() {
	if $ready; then
		scancel --partition=local && within 40 queue_is_empty || :
	fi
	for daemon in $daemons; do
		kill "$daemon" 2>/dev/null && wait "$daemon" || :
	done
	rm -rf "$dir"
}
trap stop EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

mungekey --create --keyfile="$dir/munge.key"
start munged --foreground --key-file="$dir/munge.key" --socket="$dir/munge.socket" \
	--pid-file="$dir/munged.pid" --seed-file="$dir/munged.seed"
within 10 test -S "$dir/munge.socket" && start slurmctld -D && start slurmd -D
if ! within 30 node_is_idle; then
	cat "$dir/log" >&2
	echo "the cluster did not start; if a port is taken, choose another with SLURM_PORT" >&2
	exit 1
fi
ready=true

"$@"
