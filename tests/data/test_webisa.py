import csv
import gzip
import io
import json
import runpy
import tarfile
from collections import defaultdict
from dataclasses import replace
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from itertools import combinations, islice
from pathlib import Path
from threading import Thread

import datasets
import pyarrow.parquet as pq
import pytest

from case_hf.data.patterns import PATTERNS
from case_hf.data.selection import PAPER_SELECTION
from case_hf.data.webisa import builder, dump, matching, stages
from case_hf.data.webisa.builder import derive_webisa
from case_hf.data.webisa.locating import Sentence, locate
from case_hf.errors import InputError

AS_WRITTEN = replace(PAPER_SELECTION, min_term_count=1, lemmatize=False)
TOOLS = ["hammer", "chisel", "claw wrench", "drill", "saw", "clamp", "rasp", "mallet"]
# A provid, its sentence, its instances, its classes and its patterns.
MATCHES = [
    (100 + number, f"Shop {number} sells hand tools such as {a}s, {b}s and {c}s.", [a, b, c], ["hand tool"], "p5;p3a;")
    for number, (a, b, c) in enumerate(islice(combinations(TOOLS, 3), 56))
]
MATCHES += [
    (1, "Today, cafés like Tea, cocoa, mice\0 and other treats.", ["tea", "cocoa", "mouse"], ["today", "treat"], "p1;"),
    (2, "Today, cafés like Tea, cocoa, mice and other treats.", ["tea", "cocoa", "mouse"], ["treat"], "p1;"),
    (3, "Pets, including cats, dogs and hens, eat.", ["cat", "dog", "hen"], ["pet"], "p3a;p5;"),
    (4, None, ["oak", "elm", "ash"], ["tree"], "p5;"),
    (5, "Gems such as jade and opal.", ["jade", "opal"], ["gem"], "p5;"),
    (6, "Hues, especially red, tan and teal.", ["red", "tan", "teal"], ["hue"], "p2;"),
]


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


def tuple_rows():
    variants = defaultdict(lambda: ([], set()))
    for provid, _, instances, classes, patterns in MATCHES:
        for key in ((instance, class_) for instance in instances for class_ in classes):
            variants[key][0].append(provid)
            variants[key][1].add(patterns)
    for (instance, class_), (provids, patterns) in sorted(variants.items()):
        (ipremod, _, ihead), (cpremod, _, chead) = instance.rpartition(" "), class_.rpartition(" ")
        variant = {"ipremod": ipremod, "ipostmod": "", "cpremod": cpremod, "cpostmod": "", "frequency": 1.0}
        variant |= {"pids": "".join(patterns), "provids": "".join(f"{provid};" for provid in provids)}
        variant["plds"] = "example.org;" * (20_000 if ihead == "saw" else 1)  # past the csv module's usual limit
        yield [7, ihead, chead, 1, 1, 1, json.dumps([variant])]


def tables():
    header, rows = "_id instance class frequency pidspread pldspread modifications".split(), list(tuple_rows())
    contexts = [[9, provid, text, "example.org"] for provid, text, *_ in reversed(MATCHES) if text]
    return {
        "a.csv": as_csv([header, *rows[::2], [1, "broken", "row", 1, 1, 1, "[{"]]),
        "b.csv": as_csv([["id", *header[1:]], *rows[1::2]]),
        "s.csv": as_csv([["_id", "provid", "sentence", "pld"], *contexts]),
    }


def as_tar(members):
    with tarfile.open(fileobj=(stream := io.BytesIO()), mode="w") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return stream.getvalue()


@pytest.fixture
def archives(tmp_path):
    (folder := tmp_path / "dump [1]").mkdir()
    for name, members in zip(builder.ARCHIVES, (["a.csv", "b.csv"], ["s.csv"]), strict=True):
        (folder / name).write_bytes(gzip.compress(as_tar({f"{m}.tar": as_tar({m: tables()[m]}) for m in members})))
    return [folder / name for name in builder.ARCHIVES]


def rows_of(folder):
    return {file.name: pq.read_table(file).to_pylist() for file in sorted(folder.glob("data/*"))}


def test_lists_are_rebuilt_from_scattered_relations(archives, data, tmp_path, monkeypatch):
    monkeypatch.setattr(matching, "_RELATIONS_PER_TASK", 7)
    summary = derive_webisa(archives, output := tmp_path / "it's [new]" / "out", AS_WRITTEN, workers=1)
    assert summary.dropped == {
        "lists with no pattern of enough precision": 1,
        "relations with no pattern of enough precision": 3,
        "relations in no list of three": 2,
        "lists whose sentence is missing": 1,
        "rows that cannot be parsed": 1,
        "near-copies": 1,
    }
    rows = [row for rows in rows_of(output).values() for row in rows]
    (row,) = [row for row in rows if row["pattern"] == "and other"]
    assert (row["terms"], row["hypernym"]) == (["Tea", "cocoa", "mice"], "treats")
    assert row["text"][slice(*row["cue_span"])] == "and other treats"
    assert len(rows) == 57
    assert all([row["text"][start:end] for start, end in row["term_spans"]] == row["terms"] for row in rows)
    assert pq.read_schema(output / "data/train-00000.parquet") == pq.read_schema(data / "data/train-00000.parquet")
    assert list(output.parent.iterdir()) == [output]


def test_the_defaults_are_the_papers(archives, run, tmp_path):
    assert run("derive", "--format", "webisa", archives[0].parent, "--output", tmp_path / "out")[0] == 0
    dataset = datasets.load_dataset(str(tmp_path / "out"), cache_dir=str(tmp_path / "cache"))
    assert set(dataset) == {"train", "validation", "test"}
    assert {term for split in dataset.values() for terms in split["terms"] for term in terms} == set(TOOLS)
    assert "license: cc-by-nc-sa-3.0" in (tmp_path / "out" / "README.md").read_text()


def test_loose_files_and_repeated_archives_give_the_same(archives, tmp_path):
    (loose := tmp_path / "loose").mkdir()
    for name, content in tables().items():
        (loose / name).write_bytes(b"\xef\xbb\xbf" + content.replace(b"\r\n", b"\n\n"))
    derive_webisa(archives, tmp_path / "packed", AS_WRITTEN, workers=1)
    derive_webisa([loose, *archives], tmp_path / "both", AS_WRITTEN, workers=2)
    assert rows_of(tmp_path / "both") == rows_of(tmp_path / "packed")


def test_an_interrupted_run_goes_on(archives, tmp_path, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    derive_webisa(archives, tmp_path / "whole", workers=1)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(stages, "match_rows", interrupt)
        derive_webisa(archives, tmp_path / "out", workers=1)
    assert not (tmp_path / "out").exists()
    monkeypatch.setattr(dump, "_convert_table", lambda *_: pytest.fail("read again"))
    monkeypatch.setitem(stages._QUERIES, "joined", "run again")
    derive_webisa(archives, tmp_path / "out", workers=1)
    assert rows_of(tmp_path / "out") == rows_of(tmp_path / "whole")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.tar.gz", gzip.compress(as_tar(tables()))[:-20], "t.tar.gz is truncated"),
        ("t.tar.gz", gzip.compress(as_tar(tables()))[:-4], "t.tar.gz is truncated"),
        ("t.tar", as_tar(tables())[:5000], "t.tar is truncated"),
        ("t.tar", as_tar({"s.csv": b"_id,provid,sentence,pld\n", "a.csv": b""})[:1024], "t.tar is truncated"),
        ("t.tar", as_tar({"x.csv": b"name,age\n"}), r"t.tar: x.csv has the header 'name,age'"),
        ("s.csv", tables()["s.csv"], "no tuples file"),
    ],
    ids=range(6),
)
def test_a_bad_dump_leaves_nothing(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        derive_webisa([tmp_path / name], tmp_path / "out")
    assert [file.name for file in tmp_path.iterdir()] == [name]


def test_it_downloads_only_when_asked(archives, tmp_path, monkeypatch):
    handler = partial(SimpleHTTPRequestHandler, directory=archives[0].parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(builder, "ARCHIVES_URL", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(datasets.config, "DOWNLOADED_DATASETS_PATH", tmp_path / "downloads")
        monkeypatch.setattr(datasets.config, "HF_HUB_OFFLINE", False)
        with pytest.raises(InputError, match="pass --download"):
            derive_webisa([], tmp_path / "out")
        assert not (tmp_path / "downloads").exists()
        assert sum(derive_webisa([], tmp_path / "out", download=True, workers=1).lists.values()) == 56
        server.shutdown()


@pytest.mark.parametrize(
    ("text", "instances", "expected"),
    [
        ("Oil is in fats such as olive oil and oil.", ["oil", "olive oil"], ["olive oil", "oil"]),
        ("States such as Georgia and Hawaii.", ["georgium", "hawaius"], ["Georgia", "Hawaii"]),
        (
            "Ills such as blurred vision, Crohn???s disease",
            ["blur vision", "crohns disease"],
            ["blurred vision", "Crohn???s disease"],
        ),
        ("Such things as C++ or the U.S. Navy", ["c++", "u.s navy"], ["C++", "U.S. Navy"]),
        ("Sights such as the birds of the marsh", ["bird of marsh", "cart"], ["birds of the marsh"]),
    ],
)
def test_terms_are_located(text, instances, expected):
    found = locate(Sentence(text), instances, "thing", [pattern for pattern in PATTERNS if pattern.id in ("p5", "p10")])
    assert [text[start:end] for start, end in found.terms] == expected


def test_the_example_shows_lists(archives, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["", str(tmp_path / "out"), *map(str, archives)])
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "webisa_lists.py"), run_name="__main__")
    assert capsys.readouterr().out.count("hand tool: hammer, ") == 5
