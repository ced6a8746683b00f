#!/usr/bin/env bash
# Rebuild a model from the corpus that bundled.md describes:  model_cards/rebuild.sh CORPUS WORK [bundled|fast]
set -euo pipefail
corpus=$1 work=$2 kind=${3:-bundled}

[ -d "$work/lists" ] || case-hf derive "$corpus" --pairs --min-term-count 3 --output "$work/lists"

case $kind in
  bundled) flags=(--encoder transformer --hidden-size 96 --epochs 4 --decay 0.42 --negatives 1500) ;;
  fast) flags=(--epochs 3 --decay 0.4) ;;
  *) echo "The kind must be bundled or fast, not $kind." >&2; exit 2 ;;
esac
[ -d "$work/$kind" ] && flags+=(--resume)
case-hf train --data "$work/lists" --output "$work/$kind" --quantize "${flags[@]}"
