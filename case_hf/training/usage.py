"""Read off the training lists which classes each term belongs to, and which nouns have no plural."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from case_hf.data.folder import ListRow
from case_hf.lexicon import NO_TERM, Lexicon
from case_hf.terms import head_position, singular
from case_hf.training.labels import Labels

_MIN_TIMES_CLASSED = 2
_MAX_PLURAL_SHARE = 0.04
_MIN_TIMES_SINGULAR = 3


def find_hypernyms(rows: Sequence[ListRow], labels: Labels) -> dict[int, list[int]]:
    """A hypernym is named as a term's class more often than as its member, and at least half as often as beside it."""
    lexicon = Lexicon(labels.terms)
    classed: Counter[tuple[int, int]] = Counter()
    for row in rows:
        if row.hypernym:
            classes = {lexicon.find(row.hypernym), lexicon.find_head(row.hypernym)} - {NO_TERM}
            members = {labels.id_of[term] for term in row.terms if term in labels.id_of}
            classed.update((member, class_id) for member in members for class_id in classes - members)
    likely = {pair for pair, count in classed.items() if count >= max(_MIN_TIMES_CLASSED, classed[pair[::-1]] + 1)}
    class_ids = {class_id for _, class_id in likely}
    beside: Counter[tuple[int, int]] = Counter()
    for row in rows:
        members = {labels.id_of[term] for term in row.terms if term in labels.id_of}
        beside.update(likely.intersection((member, other) for other in members & class_ids for member in members))
    hypernyms = defaultdict(list)
    for member, class_id in sorted(likely):
        if 2 * classed[member, class_id] >= beside[member, class_id]:
            hypernyms[member].append(class_id)
    return hypernyms


def find_mass_nouns(rows: Sequence[ListRow]) -> list[str]:
    heads: Counter[str] = Counter()
    for term, count in Counter(term for row in rows for term in row.terms).items():
        words = term.split()
        if (head := words[head_position(words)].rpartition("-")[2]).isalpha() and head.islower():
            heads[head] += count
    in_plural: Counter[str] = Counter()
    for head, count in heads.items():
        in_plural[singular(head)] += count * (singular(head) != head)
    return [
        head
        for head, count in heads.items()
        if singular(head) == head and count >= _MIN_TIMES_SINGULAR and in_plural[head] <= _MAX_PLURAL_SHARE * count
    ]
