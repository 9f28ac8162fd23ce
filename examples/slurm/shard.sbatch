#!/usr/bin/env bash
#SBATCH --job-name=recoflow
#SBATCH --requeue
#SBATCH --open-mode=append

# One task of the array that `submit` starts. Slurm's SIGTERM must reach the program itself, hence
# exec: it then keeps the finished batches, and a requeued task goes on from there.
set -euo pipefail
program=$1 folder=$2 n_shards=$3
shift 3
exec "$program" run "$@" --resume --shard "$SLURM_ARRAY_TASK_ID/$n_shards" \
  -o "$folder/$SLURM_ARRAY_TASK_ID-of-$n_shards.db"
