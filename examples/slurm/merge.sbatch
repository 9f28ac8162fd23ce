#!/usr/bin/env bash
#SBATCH --job-name=recoflow-merge

# Follows the array that `submit` starts. It refuses missing or unfinished shards.
set -euo pipefail
program=$1 folder=$2 n_shards=$3 output=$4
exec "$program" merge -o "$output" "$folder"/*-of-"$n_shards".db
