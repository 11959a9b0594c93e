#!/usr/bin/env bash
# Strong and weak scaling on 1, 2, 4 and so on of a job's nodes, and then on all of them:
#
#   sbatch --nodes=64 --ntasks-per-node=4 --cpus-per-task=16 [--gpus-per-task=1] scaling.slurm PATH/unfray-perf [OPTIONS]
#
# It writes scaling-JOB/NODES.json. Set UNFRAY_PERF_DEVICE_MPI=1 if the MPI takes device pointers.
#SBATCH --job-name=unfray-scaling
#SBATCH --time=01:00:00
#SBATCH --exclusive
set -euo pipefail

program=${1:?name the unfray-perf to run}
per_node=${SLURM_NTASKS_PER_NODE:?give sbatch --ntasks-per-node}
export OMP_NUM_THREADS=${SLURM_CPUS_PER_TASK:-1} OMP_PROC_BIND=spread OMP_PLACES=threads
mkdir -p "scaling-$SLURM_JOB_ID"

for ((nodes = 1; ; nodes *= 2)); do
  nodes=$((nodes < SLURM_JOB_NUM_NODES ? nodes : SLURM_JOB_NUM_NODES))
  srun --nodes="$nodes" --ntasks=$((nodes * per_node)) --cpus-per-task="$OMP_NUM_THREADS" --kill-on-bad-exit \
    "$program" --mpi --scale=8 "${@:2}" --benchmark_out="scaling-$SLURM_JOB_ID/$nodes.json"
  [ "$nodes" -lt "$SLURM_JOB_NUM_NODES" ] || break
done
