#!/usr/bin/env bash
# Rebuild a model from the sources that bundled.md describes. Run it again to resume.
#   model_cards/rebuild.sh CORPUS WORK bundled WORDNET_ZIP
#   model_cards/rebuild.sh CORPUS WORK fast
set -euo pipefail
corpus=$1 work=$2 kind=${3:-}

case $kind in
  bundled) wordnet=${4:?Give the path of wordnet.zip, as NLTK distributes it.} ;;
  fast) ;;
  *) echo "The kind must be bundled or fast." >&2; exit 2 ;;
esac

make_model() {
  local output=$work/$1
  shift
  [ -d "$output" ] && set -- "$@" --resume
  case-hf "$@" --data "$work/lists" --output "$output" --quantize
}

[ -d "$work/lists" ] || case-hf derive "$corpus" --pairs --min-term-count 3 --output "$work/lists"

if [ "$kind" = fast ]; then
  make_model fast train --epochs 3 --decay 0.4
else
  python "$(dirname "$0")/wordnet_sentences.py" "$wordnet" > "$work/wordnet.txt"
  make_model frozen train --encoder transformer --hidden-size 96 --epochs 4 --decay 0.42 --negatives 1500
  make_model bundled distill --from "$work/frozen" --text "$work/wordnet.txt" --sentences 122450
fi
