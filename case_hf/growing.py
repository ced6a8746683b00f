"""Grow a few seeds into a list of their class."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from statistics import median
from typing import Any

from case_hf.errors import InputError
from case_hf.lexicon import NO_TERM
from case_hf.options import MAX_EXAMPLES, checked_options
from case_hf.pipeline import ContextExpansionPipeline
from case_hf.queries import Query, parse_query
from case_hf.ranking import distinct_terms
from case_hf.siblings import rewording_of
from case_hf.terms import term_key

_TRIED_EACH_ROUND = 30
_TAKEN_EACH_ROUND = 5
# The first few finds help to show the class. Later ones are never examples, so a stray one leads nowhere.
_FINDS_AS_EXAMPLES = 5
# A term belongs if it suggests the list at least this strongly, relative to how strongly the seeds do.
_MIN_LOYALTY = 0.25


def _distinct(terms: Iterable[str], is_unwanted: Callable[[str], bool], count: int) -> list[str]:
    return [term for term, _ in distinct_terms(((term, None) for term in terms), is_unwanted, count)]


def _slot(text: str | None, seeds: Sequence[str]) -> Query:
    if text is None:
        return Query("", seeds[0], "")
    if "[" in text:
        return parse_query(text)
    for seed in seeds:
        try:
            return parse_query(text, seed, occurrence=0)
        except InputError:
            continue
    raise InputError("The sentence holds none of the seeds. Use one in it, or mark their place with brackets.")


class TermList:
    """Seeds, and the terms that have joined them.

    Args:
        text: A sentence that shows the sense. It holds one of the seeds, or has their place in brackets.
        candidates: Take terms from these only.
    """

    def __init__(
        self,
        expand: ContextExpansionPipeline,
        seeds: Sequence[str],
        text: str | None = None,
        candidates: Sequence[str] | None = None,
    ) -> None:
        given = [seed.strip() for seed in checked_options({"like": seeds})["like"]]
        if not given:
            raise InputError("Give at least one seed.")
        self._expand, self._candidates, self._slot = expand, candidates, _slot(text, given)
        self.terms = _distinct(given, lambda _: False, len(given))
        self._confirmed, self._rejected = list(self.terms), list[str]()
        self._seen = set(map(term_key, self.terms))
        self._rewordings = [rewording_of(seed, expand.tokenizer.lexicon) for seed in self.terms]

    def grow(self, size: int, ask: Callable[[str], bool | None] | None = None) -> list[str]:
        """Add terms until there are `size`, or no more belong. `ask` accepts or rejects each, or stops with None."""
        while len(self.terms) < size:
            room = 1 if ask else min(_TAKEN_EACH_ROUND, size - len(self.terms))
            proposals = list(self._proposals(is_strict=ask is None))[:room]
            if not proposals:
                break
            for term in proposals:
                if self._is_unwanted(term):  # a rewording of one that has just joined
                    continue
                verdict = ask(term) if ask else True
                if verdict is None:
                    return self.terms
                self._seen.add(term_key(term))
                (self.terms if verdict else self._rejected).append(term)
                if verdict:
                    self._rewordings.append(rewording_of(term, self._expand.tokenizer.lexicon))
                if ask and verdict:
                    self._confirmed.append(term)
        return self.terms

    def _is_unwanted(self, term: str) -> bool:
        rewordings = self._rewordings if self._candidates is None else []
        return term_key(term) in self._seen or any(is_rewording(term) for is_rewording in rewordings)

    def _scorable(self, terms: Sequence[str]) -> list[str]:
        lexicon, is_open = self._expand.tokenizer.lexicon, self._expand.model.has_open_vocabulary
        return [term for term in terms if is_open or lexicon.find(term) != NO_TERM]

    def _likeliest(self) -> list[str]:
        finds = [term for term in self.terms if term not in self._confirmed][:_FINDS_AS_EXAMPLES]
        first, *others = [*self._confirmed, *finds][:MAX_EXAMPLES]
        # While most answers are "no", the class itself is wrong, and not just its edge.
        unlike = self._rejected[-MAX_EXAMPLES:] if len(self._rejected) >= len(self._confirmed) else []
        options: dict[str, Any] = {
            "like": others,
            "unlike": unlike,
            "top_k": 2 * len(self._seen) + 2 * _TRIED_EACH_ROUND,
        }
        ranked = self._expand(replace(self._slot, seed=first), candidates=self._candidates, **options)
        return _distinct((result["term"] for result in ranked), self._is_unwanted, _TRIED_EACH_ROUND)

    def _proposals(self, is_strict: bool) -> Iterator[str]:
        """The likeliest terms that point back at the list. A person is also shown the doubtful ones, last."""
        tried, members, rejected = self._likeliest(), self._scorable(self.terms), set(self._scorable(self._rejected))
        if not (tried and members):
            yield from tried
            return
        judged = [*self._confirmed[:MAX_EXAMPLES], *tried]
        answers = self._expand([replace(self._slot, seed=term) for term in judged], candidates=[*members, *rejected])
        loyalty, nearest = {}, {}
        for term, results in zip(judged, answers, strict=True):
            others = [result for result in results if result["term"] != term]
            loyalty[term] = sum(result["score"] for result in others if result["term"] not in rejected)
            nearest[term] = others[0]["term"] if others else None
        bar = _MIN_LOYALTY * median(loyalty[term] for term in judged[: -len(tried)])
        sure = [term for term in tried if loyalty[term] >= bar and nearest[term] not in rejected]
        yield from sure
        if not is_strict:
            yield from (term for term in tried if term not in sure)
