"""Split a sentence into tokens and give each a one-letter word class.

A sentence's classes form a short string, so the grammar of lists can be written as regular expressions over it.

Content words (upper case), from the dictionary, with no look at their neighbours:
    N noun          S plural noun       C capitalised       A adjective     J noun or adjective
    B noun or verb  Z plural noun or verb                   V verb only     D past form     G "-ing" form
Function words and marks:
    d determiner    o "other"           9 number            s "'s"          n joint of a name ("van", "&")
    p preposition   f "of"              t "to"              x auxiliary     m modal         b adverb
    r pronoun       w subordinator      e "etc."            & conjunction   ( a whole aside in brackets
    , comma         ; semicolon         : colon or dash     " quote         / slash         . any other mark
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from case_hf.terms import dictionary_entry, singular

_TOKEN = re.compile(
    # The first alternative only saves time: it takes most words at once.
    r"""(?!a[snm]|et|[AE])[A-Za-z]++(?=[ ,])
    | (?i:as\ well\ as|and/or|and\ so\ (?:on|forth)|and\ the\ like|among\ others|et\ al\.?)(?!\w)
    | (?:[^\W\d_]\.){2,} | (?:[A-Z]|St|Mt|Dr|Mr|Mrs|Ms|Jr|Sr|Ft)\.(?=\ \w|,) | (?i:etc)\b\.?
    | (?:https?://|www\.)\S*\w | (?<!\S)\.[A-Z]{2,}\b
    | \d+(?:[,.:]\d+)+ | ['’]s\b | (?<=s)['’](?=\ \w)
    | \w+(?:(?:[-‐‑–&@]|\.(?=[a-z\d])|['’](?!s\b))\w+)*(?:\+\+?|\#)?
    | \S""",
    re.VERBOSE,
)

_FUNCTION_WORDS = {
    "d": """a an the this these those my your his her its our their whose some any each every no all both either
        neither many much more most few fewer less several various different numerous certain multiple such
        another enough own""",
    "o": "other",
    "9": """one two three four five six seven eight nine ten eleven twelve twenty thirty forty fifty hundred thousand
        million billion dozen hundreds thousands millions dozens""",
    "s": "'s ’s ' ’",
    "n": "& de del della der den di da du van von la le el al bin ibn",
    "p": """about above across after against along alongside amid among amongst around as at before behind below beneath
        beside besides between beyond by despite down during except excluding for from in including inside into like
        near off on onto out outside over per plus regarding since than through throughout toward towards under unlike
        until up upon versus vs via with within without e.g. i.e. eg ie viz due according using concerning involving
        featuring""",
    "f": "of",
    "t": "to",
    "x": """is are was were be been being am has have had having isn't aren't wasn't weren't hasn't haven't hadn't
        become becomes became include includes included""",
    "m": """can could may might must shall should will would do does did cannot can't couldn't don't doesn't didn't
        won't wouldn't shouldn't i'll we'll you'll they'll i'd please""",
    "r": """i you he she it we they me him us them myself yourself himself herself itself ourselves themselves there
        here someone anyone everyone something anything everything nothing nobody somebody everybody none ones
        i'm i've you're we're we've they're they've yours ours theirs hers""",
    "w": """that which who whom what when whenever where wherever whereas while whilst why how whether if unless because
        although though but so yet whatever""",
    "b": """not never also even just only very too then thus hence therefore however moreover furthermore nevertheless
        meanwhile instead otherwise often sometimes always still already again ever now today later soon once perhaps
        maybe almost quite rather together away ago else alike etcetera yes indeed""",
    "e": "etc etc. ect others …",
    "&": "and or nor and/or",
    ",": ",",
    ";": ";",
    ":": ": — – - •",
    '"': '" “ ” ‘',
    "/": "/",
}
_CLASS_OF = {word: tag for tag, words in _FUNCTION_WORDS.items() for word in words.split()}
_CLASS_OF |= {"as well as": "&"}
_CLASS_OF |= dict.fromkeys(["and so on", "and so forth", "and the like", "among others", "et al", "et al."], "e")
# The dictionary also lists these as nouns, which they hardly ever are.
_VERBS = frozenset(
    """make makes take takes get gets go goes give gives keep keeps say says see sees know knows think find finds come
    comes want wants buy buys eat eats let lets put puts tell meet meets try grow sell sells bring""".split()
)
_PAST_FORMS = frozenset("made took got went gave kept said led held left won became came given known taken met".split())
_ADJECTIVES = frozenset(
    """good bad great new old high low large small big little long short young early late same able possible available
    common main first second third last next best better worse free full real true strong weak hot simple
    northern southern eastern western central""".split()
)
_NOUNS_LIKE_ADJECTIVES = frozenset({"vegetable", "variable", "stable", "periodical", "sable", "convertible"})
_ADJECTIVE_ENDINGS = ("ous", "ful", "less", "able", "ible", "ical", "ional", "ish", "ular")
_COMPOUND_ADJECTIVE_ENDINGS = ("ed", "-like", "-free", "-term", "-scale", "-born", "-known", "-made", "-rich")


@dataclass(frozen=True, slots=True)
class Tokens:
    """The tokens of one bracket level of a sentence. `tags[i]` is the class of `words[i]`, found at `spans[i]`."""

    words: list[str]
    spans: list[tuple[int, int]]
    tags: str


def _dictionary_class(word: str) -> str | None:
    readings = dictionary_entry(word)
    if not readings:
        return None
    noun, adjective, verb_lemmas = "NOUN" in readings, "ADJ" in readings, readings.get("VERB", ())
    if verb_lemmas and word not in verb_lemmas:
        if word.endswith("ing"):
            return "G"
        if word.endswith("s"):
            return "Z" if noun else "V"
        if word.endswith("ed") or not noun:
            return "D"
    if not noun:
        if "ADV" in readings and (word.endswith("ly") or not adjective):
            return "b"
        return "A" if adjective else "V"
    if singular(word) != word and word not in readings["NOUN"][:1]:
        return "S"
    if adjective and word.endswith(_ADJECTIVE_ENDINGS) and word not in _NOUNS_LIKE_ADJECTIVES:
        return "A"
    return "J" if adjective else "B" if verb_lemmas else "N"


def _guessed_class(word: str) -> str:
    if "-" in word:
        if word.endswith(_COMPOUND_ADJECTIVE_ENDINGS):
            return "A"
        last = word_class(word.rpartition("-")[2])
        return {"A": "A", "J": "J", "S": "S", "Z": "S"}.get(last, "N")
    if word.endswith("ly"):
        return "b"
    if word.endswith(("ed", "ic", *_ADJECTIVE_ENDINGS)):
        return "A"
    return "S" if singular(word) != word else "N"


@lru_cache(maxsize=1 << 19)
def word_class(word: str) -> str:
    """The class of a word that is not the first of its sentence."""
    if word != word.lower():
        return "r" if word == "I" or word.startswith(("I'", "I’")) else "C"
    word = word.replace("’", "'")
    if word in _CLASS_OF:
        return _CLASS_OF[word]
    if not any(map(str.isalpha, word)):
        return "9" if word[:1].isdigit() else "."
    if "://" in word or "@" in word or word.startswith("www."):
        return "."
    if word[0].isdigit() and word.endswith(("st", "nd", "rd", "th", "0s")):
        return "9"
    for tag, words in (("V", _VERBS), ("D", _PAST_FORMS), ("A", _ADJECTIVES)):
        if word in words:
            return tag
    return _dictionary_class(word) or _guessed_class(word)


@lru_cache(maxsize=1 << 17)
def _opening_class(word: str, before_name: bool) -> str:
    """A capital says little about the first word of a sentence."""
    lower = word.lower()
    if len(word) > 1 and word[1:] != lower[1:]:
        return word_class(word)
    if lower in _CLASS_OF or dictionary_entry(lower):
        tag = word_class(lower)
        return "C" if before_name and tag in "NJA" else tag
    return word_class(word)


@lru_cache(maxsize=1 << 17)
def can_be(word: str, part_of_speech: str) -> bool:
    """Whether the dictionary has `word`, uninflected, as a "VERB", "NOUN" or "ADJ"."""
    return word.lower() in dictionary_entry(word.lower()).get(part_of_speech, ())


def tokenize(sentence: str) -> Iterator[Tokens]:
    """Yield the inside of each pair of brackets, then the rest, so that an aside does not break a list."""
    matches = list(_TOKEN.finditer(sentence))
    words, spans = [match[0] for match in matches], [match.span() for match in matches]
    tags = list(map(word_class, words))
    for i, word in enumerate(words):
        if word[0].isalnum():
            tags[i] = _opening_class(word, tags[i + 1 : i + 2] == ["C"])
            break
    if "(" not in sentence and "[" not in sentence:
        yield Tokens(words, spans, "".join(tags))
        return

    def level(positions: list[int]) -> Tokens:
        return Tokens([words[i] for i in positions], [spans[i] for i in positions], "".join(tags[i] for i in positions))

    levels: list[list[int]] = [[]]
    for i, word in enumerate(words):
        if word in (")", "]") and len(levels) > 1:
            yield level(levels.pop())
            continue
        levels[-1].append(i)
        if word in ("(", "["):
            tags[i] = "("
            levels.append([])
    yield from map(level, levels)
