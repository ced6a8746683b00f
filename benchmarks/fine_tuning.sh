#!/usr/bin/env bash
# Adapting a general model to medical text, against not adapting it and against starting from nothing.
# benchmarks/fine_tuning.sh CORPUS WORK
set -euo pipefail
shopt -s extglob
corpus=$1 work=$2

case-hf derive "$corpus"/!(*-medquad.*) --min-term-count 3 --output "$work/general-lists"
case-hf derive "$corpus"/*-medquad.* --output "$work/medical-lists"
case-hf train --data "$work/general-lists" --output "$work/general" --epochs 3 --decay 0.4
case-hf train --data "$work/medical-lists" --output "$work/from-nothing"
case-hf train --data "$work/medical-lists" --output "$work/adapted" --from "$work/general"

for model in general from-nothing adapted; do
  echo "$model"
  case-hf evaluate --data "$work/medical-lists" --model "$work/$model" | grep -E 'counts|Recall@10|R@10'
done
