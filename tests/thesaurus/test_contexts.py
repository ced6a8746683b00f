import random
from collections import Counter
from itertools import pairwise, permutations

import pytest

from case_hf.errors import InputError
from case_hf.thesaurus import contexts
from case_hf.thesaurus.contexts import context_kinds, context_name, count_contexts
from case_hf.thesaurus.trees import Token, collect

# The paper's sentence, as en_core_web_sm 3.8 parses it.
SHIPMENTS = """shipment NOUN 3 nsubj; have AUX 3 aux; be AUX 12 ccomp; relatively ADV 5 advmod; level ADJ 3 acomp;
    since SCONJ 3 prep; January PROPN 6 pobj; , PUNCT 12 punct; the DET 11 det; Commerce PROPN 11 compound;
    Department PROPN 12 nsubj; note VERB 0 ROOT; . PUNCT 12 punct"""
TREE = [Token(word, word, tag, int(head), label) for word, tag, head, label in map(str.split, SHIPMENTS.split(";"))]


def pairs(trees, kind):
    bank = collect(trees)
    counts = count_contexts(bank, kind)
    names = [context_name(bank, kind, code) for code in counts.codes.tolist()]
    return Counter({(bank.lemmas[row], names[column]): n for (row, column), n in counts.matrix.todok().items()})


def contexts_of(word, kind):
    return {context for noun, context in pairs([TREE, TREE], kind) if noun == word}


def test_the_papers_sentence():
    assert contexts_of("shipment", "dep1") == {"(nsubj be *)"}
    assert contexts_of("january", "dep1") == {"(pobj since *)"}
    assert contexts_of("department", "dep1") == {"(nsubj note *)", "(det * the)", "(compound * commerce)"}
    assert contexts_of("shipment", "dep2") == {
        "(nsubj (acomp * level) *)",
        "(nsubj (aux * have) *)",
        "(nsubj (prep * since) *)",
        "(nsubj (ccomp note *) *)",
    }
    assert contexts_of("january", "dep2") == {"(pobj (prep be *) *)"}
    assert "(nsubj (acomp * (advmod * relatively)) *)" in contexts_of("shipment", "dep3")
    assert contexts_of("department", "prox") == {"L1:commerce", "L2:the", "L3:january", "R1:note"}
    assert contexts_of("january", "sent") == {"sentence 1", "sentence 2"}
    assert not contexts_of("be", "dep1")


def random_tree(draw):
    order = draw.sample(range(1, (size := draw.randint(1, 8)) + 1), size)
    heads = {node: draw.choice(order[:rank]) if rank else 0 for rank, node in enumerate(order)}
    return [
        Token("", draw.choice("abcd"), draw.choice(["NOUN", "VERB"]), heads[i + 1], draw.choice("xyz"))
        for i in range(size)
    ]


@pytest.mark.parametrize("length", [1, 2, 3])
def test_paths_against_brute_force(length, monkeypatch):
    monkeypatch.setattr(contexts, "_TOKENS_AT_ONCE", 11)
    draw, expected = random.Random(length), Counter()
    trees = [random_tree(draw) for _ in range(150)]
    for tree in trees:
        for path in permutations(range(len(tree)), length + 1):
            if tree[path[0]].tag == "NOUN" and all(
                tree[a].head == b + 1 or tree[b].head == a + 1 for a, b in pairwise(path)
            ):
                name = tree[path[-1]].lemma
                for a, b in reversed(list(pairwise(path))):
                    name = f"({tree[a].label} {name} *)" if tree[a].head == b + 1 else f"({tree[b].label} * {name})"
                expected[tree[path[0]].lemma, name] += 1
    assert len(expected) > 50
    assert pairs(trees, f"dep{length}") == expected


def test_unions():
    assert context_kinds("Prox + dep123+dep1") == ["prox", "dep1", "dep2", "dep3"]
    for name in ("dep", "dep4", "", "window"):
        with pytest.raises(InputError, match="Choose sent, prox"):
            context_kinds(name)
