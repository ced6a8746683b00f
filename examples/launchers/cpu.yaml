# Two processes on one machine's cores:
#   accelerate launch --config_file examples/launchers/cpu.yaml -m case_hf train --data lists --output my-model
# MULTI_CPU would start one process unless it had MPI. MULTI_GPU starts them all, on the CPU if there is no GPU.
# To leave a machine's GPUs out, set ACCELERATE_USE_CPU=true.
compute_environment: LOCAL_MACHINE
distributed_type: MULTI_GPU
use_cpu: false
num_machines: 1
num_processes: 2
mixed_precision: "no"
main_process_ip: 127.0.0.1
main_process_port: 29500
