"""Print WordNet's example sentences, and its definitions of nouns with several senses. They show senses that are rare
in running text.

python model_cards/wordnet_sentences.py WORDNET_ZIP
"""

import sys
from collections import defaultdict
from zipfile import Path

MIN_EXAMPLE_WORDS = 5

folder, senses, lines = Path(sys.argv[1], "wordnet/"), defaultdict(list), []
for part in ("noun", "verb", "adj"):
    for record in (folder / f"data.{part}").read_text(encoding="utf-8").splitlines():
        if record.startswith(" "):  # the licence
            continue
        fields, gloss = record.split(" | ", 1)
        definition, *examples = gloss.strip().split('; "')
        lines += [text for example in examples if (text := example.split('"')[0]).count(" ") + 1 >= MIN_EXAMPLE_WORDS]
        _, _, _, count, *names = fields.split()
        for name in names[: 2 * int(count, 16) : 2] if part == "noun" else ():
            senses[name.lower()].append((name, definition.split(";")[0]))
for word, meanings in senses.items():
    if len(meanings) > 2 and word.isalpha() and len(word) > 2:
        lines += [f"{'the ' * name.islower()}{name}, {definition}" for name, definition in meanings]
for line in dict.fromkeys(lines):
    print(f"{line[0].upper()}{line[1:]}{'.' * line[-1].isalnum()}")
