import pytest

from case_hf.lexicon import Lexicon
from case_hf.queries import parse_query
from case_hf.siblings import unwanted_for

LEXICON = Lexicon(["saxophone", "instrument", "ibuprofen", "Austria"], hypernyms={0: [1]})


@pytest.mark.parametrize(
    ("text", "left_out", "kept"),
    [
        ("The kit has a hammer, a [screwdriver] and pliers.", ["hammer", "pliers", "Screwdrivers"], ["wrench"]),
        ("They mine soft metals such as [tin].", ["metal", "soft metal"], ["zinc", "heavy metal"]),
        ("[saxophones]", ["instrument", "alto saxophone"], ["trumpet"]),
        ("[olive oil]", ["oil", "virgin olive oil"], ["olive", "coconut oil"]),
        ("[loss of smell]", ["loss"], ["loss of taste", "smell"]),
        ("[United States]", ["US", "U.S."], ["UK"]),
        ("[protein]", ["small", "various"], ["fat", "swimming"]),
        ("[large]", [], ["small"]),
        ("[Virginia]", [], ["West Virginia"]),
        ("[ibuprofin]", ["ibuprofen"], ["aspirin"]),
        ("We go with C++ or [Java].", ["C++"], ["Go", "C"]),
        ("We sell health care and [insurance].", ["health-care", "healthcare"], ["pension"]),
        ("I like pears. She sliced an [apple]. Plums are next.", [], ["pear", "plum"]),
    ],
)
def test_what_is_left_out(text, left_out, kept):
    assert list(filter(unwanted_for(parse_query(text), (), LEXICON), left_out + kept)) == left_out
