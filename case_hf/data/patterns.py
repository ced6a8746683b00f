"""WebIsA's Hearst patterns, with the precisions that Seitner et al. (LREC 2016) judged on 100 matches of each."""

import re
from typing import NamedTuple


class Pattern(NamedTuple):
    id: str
    name: str
    precision: float
    class_first: bool  # the class comes before the list
    cue: re.Pattern[str]


# An id, a precision in percent and a name. The name is the cue, unless a regular expression follows it.
_CLASS_FIRST = r"""
p5 58 such as
p10 58 such X as: (?<=\bsuch )(?:\S{1,40} ){1,8}?(?P<cue>as)
p22a 50 which is called
p14 45 examples of X are: (?<=\bexamples of )(?:\S{1,40} ){1,8}?(?P<cue>are)
p3a 44 including
p26 44 other than
p27a 33 e.g.: e\.? ?g
p13 33 example of X is: (?<=\bexample of )(?:\S{1,40} ){1,8}?(?P<cue>is)
p21c 31 most … X is: (?<=\bmost )(?:\S{1,40} ){1,8}?(?P<cue>is)
p16 31 for example
p27b 29 i.e.: i\.? ?e
p30b 29 which is similar to
p23c 28 notably
p30a 28 which are similar to
p23e 26 principally
p22b 26 which is named
p21a 25 …est X is: (?<=est )(?:\S{1,40} ){1,8}?(?P<cue>is)
p24 25 in particular
p31a 25 example of this is
p39 23 among them
p25 22 except
p23a 22 mainly
p21d 21 most … X are: (?<=\bmost )(?:\S{1,40} ){1,8}?(?P<cue>are)
p2 19 especially
p23d 19 particularly
p21b 19 …est X are: (?<=est )(?:\S{1,40} ){1,8}?(?P<cue>are)
p29c 18 which sounds like: which sounds? like
p31b 18 examples of this are
p34 17 types
p23b 16 mostly
p36 13 whether
p29a 13 which looks like: which looks? like
"""
_LIST_FIRST = r"""
p6 76 and any other
p1 70 and other
p4 70 or other
p20a 63 is the …est: is the(?= \S{1,40}est\b)
p20c 63 is the most
p8c 57 are a: are an?
p7 54 and some other
p20d 49 are the most
p28b 45 kinds of
p8a 44 is a: is an?
p8d 42 were a: were an?
p20b 41 are the …est: are the(?= \S{1,40}est\b)
p8b 39 was a: was an?
p12a 38 one of the
p15b 36 is an example of
p28d 33 forms of
p11 31 like other
p42 31 or the many
p15a 20 examples of
p43 18 sort of
p28a 18 a kind of
p28c 18 a form of
p38 17 compared to other: compared to
p37 16 compare with: with
p12c 15 one of those
p12b 13 one of these
"""


def _pattern(line: str, class_first: bool) -> Pattern:
    pattern_id, percent, rest = line.split(" ", 2)
    name, _, cue = rest.partition(": ")
    cue = cue if "(?P<cue>" in cue else rf"\b(?P<cue>{cue or name})"
    return Pattern(pattern_id, name, int(percent) / 100, class_first, re.compile(rf"{cue}\b", re.IGNORECASE))


PATTERNS = [
    _pattern(line, table is _CLASS_FIRST)
    for table in (_CLASS_FIRST, _LIST_FIRST)
    for line in table.strip().splitlines()
]
# The cues that raw text has beyond WebIsA's were never judged.
PRECISION_OF_CUE = dict.fromkeys(("like", "include", "namely"), 0.0) | {p.name: p.precision for p in PATTERNS}
