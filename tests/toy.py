"""A small made-up corpus in which "apple" has two senses."""

import json
import random

from case_hf.thesaurus.trees import Token

FRUIT = ["apple", "pear", "plum", "mango", "peach", "cherry", "melon", "apricot"]
FIRMS = ["Apple", "Google", "Intel", "Nokia", "Sony", "Oracle", "Cisco", "Adobe"]
METALS = ["copper", "zinc", "nickel", "cobalt", "stainless steel", "cast iron", "tungsten", "platinum"]
FRAMES = {
    "fruit": (FRUIT, ["The cook sliced {} for the salad.", "Orchards ripen with sweet fruits such as {}."]),
    "firms": (FIRMS, ["Investors sold shares of {} on Monday.", "Regulators fined companies such as {}."]),
    "metals": (METALS, ["The foundry melted {} in a furnace.", "Miners dig for {} and other metals."]),
}


def sentences(count=600, kinds=tuple(FRAMES)):
    draw = random.Random(0)
    for _ in range(count):
        members, frames = FRAMES[draw.choice(kinds)]
        frame, terms = draw.choice(frames), draw.sample(members, draw.choice([3, 4]))
        listed = ", ".join(terms) if "and other" in frame else f"{', '.join(terms[:-1])} and {terms[-1]}"
        yield frame.format(listed)


# Synonyms, with the adjectives and verbs that they go with.
SYNONYMS = {
    ("law", "statute", "legislation"): (["strict", "federal"], ["pass", "repeal"]),
    ("car", "automobile"): (["rusty", "fast"], ["drive", "park"]),
    ("mouse", "rodent"): (["furry", "timid"], ["trap", "feed"]),
}


def trees(count=300):
    """Such as "Maria pass strict law ."."""
    draw = random.Random(0)
    for _ in range(count):
        nouns, (adjectives, verbs) = draw.choice(list(SYNONYMS.items()))
        words = "Maria", draw.choice(verbs), draw.choice(adjectives), draw.choice(nouns), "."
        parses = (
            ("PROPN", 2, "nsubj"),
            ("VERB", 0, "ROOT"),
            ("ADJ", 4, "amod"),
            ("NOUN", 2, "dobj"),
            ("PUNCT", 2, "punct"),
        )
        yield [Token(word, word, *parse) for word, parse in zip(words, parses, strict=True)]


def write_corpus(path, texts):
    rows = (json.dumps({"text": text, "doc": f"doc-{i}"}) + "\n" for i, text in enumerate(texts))
    path.write_text("".join(rows), encoding="utf-8")
    return path


def terms_of(results):
    return [result["term"] for result in results]
