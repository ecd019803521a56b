#!/usr/bin/env bash
# Runs a case through as many jobs as it needs. Give it your resources, and then the arguments of `flumen run`:
#
#     sbatch --nodes=2 --gpus-per-node=4 --ntasks-per-node=4 --time=12:00:00 chain.slurm case.toml --out "$SCRATCH/case"
#
# Flumen writes a checkpoint shortly before the job's time is up. The job then goes back into the queue as it was
# submitted. The chain ends when the run finishes, fails or is stopped by you, or after FLUMEN_MOST_JOBS jobs.
#SBATCH --job-name=flumen
#SBATCH --requeue
#SBATCH --open-mode=append
set -uo pipefail

log=$(mktemp)
trap 'rm -f "$log"' EXIT
srun "${FLUMEN_EXE:-flumen}" run "$@" --continue | tee "$log"
status=${PIPESTATUS[0]}

if ((status == 75)) && grep -q '^Stopped by the wall' "$log"; then
    if ((${SLURM_RESTART_COUNT:-0} + 1 < ${FLUMEN_MOST_JOBS:-20})); then
        scontrol requeue "$SLURM_JOB_ID"
        exit
    fi
    echo "chain.slurm: the run is not finished after ${FLUMEN_MOST_JOBS:-20} jobs; submit it again to go on" >&2
fi
exit "$status"
