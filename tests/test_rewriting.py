import pytest

from case_hf.lexicon import Lexicon
from case_hf.queries import parse_query
from case_hf.rewriting import Rewriter

LEXICON = Lexicon(["wolf", "Windows", "window", "apple"], mass_nouns=["rice", "trumpet", "kimchi"])


@pytest.mark.parametrize(
    ("text", "term", "sequence"),
    [
        ("She sliced an [apple].", "pear", "She sliced a pear."),
        ("A [pear] fell.", "orange", "An orange fell."),
        ('It is a "[pear]".', "egg", 'It is an "egg".'),
        ("Wait a [day].", "hour", "Wait an hour."),
        ("It is an [academy].", "university", "It is a university."),
        ("It is a [trick].", "unimportant thing", "It is an unimportant thing."),
        ("Get a [scan].", "MRI", "Get an MRI."),
        ("Get a [scan].", "X-ray", "Get an X-ray."),
        ("It is an [FBI] plan.", "NATO", "It is a NATO plan."),
        ("It is an [FBI] plan.", "UN", "It is a UN plan."),
        ("Take vitamin A [tablets].", "injection", "Take vitamin A injections."),
        ("The tuba [part] is hard.", "entry", "The tuba entry is hard."),
        ("[Wolves] hunt deer.", "fox", "Foxes hunt deer."),
        ("It is dark. [Wolves] howl.", "bird of prey", "It is dark. Birds of prey howl."),
        ("[Android] sells.", "iOS", "iOS sells."),
        ("Firms, e.g. [Sony], sell.", "start-up", "Firms, e.g. start-up, sell."),
        ("Add [beans].", "rice", "Add rice."),
        ("Add [beans].", "kimchi", "Add kimchi."),
        ("Add [horns].", "trumpet", "Add trumpets."),
        ("Ask [teachers].", "child", "Ask children."),
        ("Visit [islands].", "Sumatra", "Visit Sumatra."),
        ("It runs on [Windows].", "mainframe", "It runs on mainframe."),
        ("Add a [nut].", "chocolate chips", "Add a chocolate chip."),
        ("Get the [saw].", "pliers", "Get the pliers."),
        ("He has [asthma].", "diabetes", "He has diabetes."),
        ("See [Peru].", "United States", "See United States."),
        (
            "Many U.S. adults don't take [aspirin] — why?\r\n",
            "codeine",
            "Many U.S. adults don't take codeine — why?\r\n",
        ),
    ],
)
def test_the_term_agrees_with_the_sentence(text, term, sequence):
    assert Rewriter(parse_query(text), LEXICON)(term) == sequence
