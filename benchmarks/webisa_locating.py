"""The share of real WebIsA sentences in which a relation's terms are located.

python benchmarks/webisa_locating.py SAMPLE.jsonl [--show N]

Each line of SAMPLE has ipremod, instance, ipostmod, cpremod, class, cpostmod, pids, and contexts with a sentence each.
"""

import argparse
import json
import random
from pathlib import Path

from case_hf.data.patterns import PATTERNS
from case_hf.data.sources import clean
from case_hf.data.webisa.locating import Sentence, locate

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sample", type=Path)
    parser.add_argument("--show", type=int, default=0, help="print this many found and missed terms, to be read")
    arguments = parser.parse_args()
    hits, misses, with_class = [], [], 0
    for pair in map(json.loads, arguments.sample.read_text(encoding="utf-8").splitlines()):
        instance = " ".join(filter(None, (pair["ipremod"], pair["instance"], pair["ipostmod"])))
        class_ = " ".join(filter(None, (pair["cpremod"], pair["class"], pair["cpostmod"])))
        patterns = [pattern for pattern in PATTERNS if pattern.id in pair["pids"]]
        for text in (clean(context["sentence"]) for context in pair["contexts"]):
            if (found := locate(Sentence(text), [instance], class_, patterns)) is None:
                misses.append(f"missed {instance} < {class_} {[pattern.name for pattern in patterns][:4]}: {text}")
                continue
            with_class += found.hypernym is not None
            for (start, end), marks in sorted([(found.terms[0], "[]"), (found.cue, "{}")], reverse=True):
                text = f"{text[:start]}{marks[0]}{text[start:end]}{marks[1]}{text[end:]}"
            start, end = min(found.terms[0], found.cue)[0], max(found.terms[0], found.cue)[1]
            hits.append(f"{instance} < {class_}: {text[max(0, start - 20) : end + 20]}")
    for lines in (hits, misses):
        print(*random.Random(0).sample(lines, min(arguments.show, len(lines))), sep="\n")
    total = len(hits) + len(misses)
    print(f"{total:,} sentences: instance at its cue in {len(hits) / total:.1%}; class too in {with_class / total:.1%}")
