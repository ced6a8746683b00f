# One process for each GPU of one machine. Add --num_processes N if it has more than two:
#   accelerate launch --config_file examples/launchers/gpus.yaml -m case_hf train --data lists --output my-model
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
use_cpu: false
gpu_ids: all
num_machines: 1
num_processes: 2
mixed_precision: bf16
main_process_ip: 127.0.0.1
main_process_port: 29500
