import json

import pytest
from toy import FIRMS, terms_of

PLAIN = "The cook sliced a [pear].\nMiners dig for [zinc].\n"


@pytest.fixture
def expand_file(run, trained, tmp_path):
    model = trained("nbow")

    def expand(name, content, *flags):
        (tmp_path / name).write_bytes(content.encode())
        return run("expand", "--model", model, "--input", tmp_path / name, *flags)

    return expand


@pytest.mark.parametrize(
    ("name", "content", "flags"),
    [
        ("q.txt", "\ufeffThe cook sliced a [pear].\r\n\r\nMiners dig for [zinc].", []),
        ("q.csv", "Text;SEED\nThe cook sliced a pear.;pear\nMiners dig for [zinc].;\n", []),
        ("q.tsv", "text\tstart\tend\nThe cook sliced a pear.\t18.0\t22.0\nMiners dig for [zinc].\t\t\n", []),
        (
            "q.csv",
            "q,term\nThe cook sliced a pear.,pear\nMiners dig for zinc.,zinc\n",
            ["--text-column", "Q", "--seed-column", "term"],
        ),
        ("q.jsonl", '{"text": "The cook sliced a pear.", "seed": "pear"}\n{"text": "Miners dig for [zinc]."}', []),
    ],
)
def test_every_form_of_file_gives_the_same_lines(expand_file, name, content, flags):
    expected = expand_file("plain.txt", PLAIN, "--json")
    assert (expected[0], len(expected[1].splitlines())) == (0, 2)
    assert expand_file(name, content, "--json", *flags) == expected


def test_output_lines_match_input_rows(expand_file):
    code, out, err = expand_file("q.jsonl", '{"text": "[pear]"}\n{oops\n{"text": "[zinc]"}\n', "--top-k", 3)
    first, second, third = out.splitlines()
    assert code == 1
    assert len(first.split("\t")) == len(third.split("\t")) == 3
    assert second.startswith("Error") and "line 2" in second and "line 2" in err


def test_steering_and_candidates(run, trained, tmp_path):
    (tmp_path / "terms.csv").write_text("Term;note\nplum;x\nIntel;y\n")
    command = ("expand", "[apple]", "--model", trained("nbow"), "--json")
    assert set(terms_of(json.loads(run(*command, "--like", "Sony", "--like", "Nokia", "--top-k", 3)[1]))) < set(FIRMS)
    ranked = json.loads(run(*command, "--unlike", "pear", "--candidates", tmp_path / "terms.csv")[1])
    assert terms_of(ranked) == ["Intel", "plum"]
