import csv
import gzip
import json
import textwrap
import unicodedata
from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from case_hf.data.layout import Layout
from case_hf.data.mining import split_sentences
from case_hf.data.sources import ReadOptions, read_passages, resolve_sources
from case_hf.errors import InputError

SENTENCES = [
    "The café on the corner serves crêpes, waffles and scones to the people who wait for the early train.",
    "Its well-known garden is planted with roses, tulips and lilies, which the owner cuts every morning.",
]
CLEAN = "\n".join(SENTENCES) + "\n"


def read(path, **options):
    dropped = Counter()
    return list(read_passages(resolve_sources([str(path)], dropped), ReadOptions(**options), dropped))


def sentences_of(path, **options):
    return [sentence for passage in read(path, **options) for sentence in split_sentences(passage.text)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("clean.txt", CLEAN.encode()),
        ("crlf.txt", CLEAN.replace("\n", "\r\n").encode()),
        ("bom.txt", CLEAN.encode("utf-8-sig")),
        ("blank.txt", f"\n\n{SENTENCES[0]}\n \n\n{SENTENCES[1]}".encode()),
        ("decomposed.txt", unicodedata.normalize("NFD", CLEAN).encode()),
        ("wrapped.txt", textwrap.fill(" ".join(SENTENCES), 40).encode()),
        ("packed.TXT.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("rows.jsonl", "\r\n\r\n".join(json.dumps({"Text": text}) for text in SENTENCES).encode("utf-8-sig")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_save_them(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert sentences_of(tmp_path / name) == SENTENCES


@pytest.mark.parametrize("delimiter", [",", ";", "\t"])
def test_csv_fields_stay_strings(tmp_path, delimiter):
    with (tmp_path / "rows.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([["DOC", "Text "], *zip(["007", "NA"], SENTENCES, strict=True)])
    assert [(p.doc, p.text) for p in read(tmp_path / "rows.csv")] == list(zip(["007", "NA"], SENTENCES, strict=True))


def test_parquet_with_named_columns(tmp_path):
    pq.write_table(pa.table({"body": SENTENCES, "id": [1, 2]}), tmp_path / "rows.parquet")
    passages = read(tmp_path / "rows.parquet", text_column="body", doc_column="id")
    assert [(p.doc, p.text) for p in passages] == [("1", SENTENCES[0]), ("2", SENTENCES[1])]


def test_layout_can_be_overridden(tmp_path):
    (path := tmp_path / "titles.txt").write_text("Roses, tulips and lilies\nOaks, elms and pines\n")
    assert len(read(path)) == 2
    assert len(read(path, layout=Layout.PARAGRAPHS)) == 1


def test_a_folder_skips_hidden_files_and_counts_other_kinds(tmp_path):
    for name in ("a.txt", ".secret.txt", "photo.png"):
        (tmp_path / name).write_text(CLEAN, encoding="utf-8")
    dropped = Counter()
    assert resolve_sources([str(tmp_path), str(tmp_path / "a.txt")], dropped) == [tmp_path / "a.txt"]
    assert dropped == {"files of other kinds": 1}


@pytest.mark.parametrize("cell", ['["tin", "cast iron", "zinc"]', "tin; cast iron; zinc", "tin, cast iron, zinc"])
def test_ready_made_groups(tmp_path, cell):
    (path := tmp_path / "groups.jsonl").write_text(json.dumps({"group": cell}))
    assert read(path, terms_column="group")[0].terms == ("tin", "cast iron", "zinc")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("latin.txt", CLEAN.encode("latin-1"), "latin.txt is not UTF-8"),
        ("wide.txt", CLEAN.encode("utf-16"), "wide.txt is not UTF-8"),
        ("cut.txt.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-20], "Cannot read .*cut.txt.gz"),
        ("bad.jsonl", b'{"text": "a"}\n{"text": \n', "bad.jsonl, line 2: not valid JSON"),
        ("number.jsonl", b'{"text": 5}\n', "line 1: the text is .* not a string"),
        ("other.csv", b"body,id\nx,1\n", "no column 'text', only: 'body', 'id'"),
        ("loose.csv", b"text\ntin, zinc\n", "line 2: 2 fields under 1 columns"),
        ("fake.parquet", b"text", "Cannot read .*fake.parquet"),
        ("slides.pdf", b"%PDF", "Cannot tell how to read"),
    ],
    ids=lambda value: value if isinstance(value, str) and " " not in value else "",
)
def test_a_broken_file_is_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        read(tmp_path / name)


def test_skipped_records_are_reported_and_counted(tmp_path, caplog):
    (path := tmp_path / "bad.jsonl").write_text('oops\n{"text": "a"}\n')
    dropped = Counter()
    assert len(list(read_passages([path], ReadOptions(skip_bad_records=True), dropped))) == 1
    assert dropped == {"bad records": 1}
    assert "bad.jsonl, line 1" in caplog.text
