# Two machines with one GPU each, and a shared folder for --output. Run this on both, with RANK 0 and 1:
#   accelerate launch --config_file examples/launchers/machines.yaml --main_process_ip FIRST_MACHINE \
#       --machine_rank RANK -m case_hf train --data lists --output my-model
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
use_cpu: false
gpu_ids: all
num_machines: 2
num_processes: 2 # over all machines
mixed_precision: bf16
main_process_port: 29500
rdzv_backend: static
same_network: true
