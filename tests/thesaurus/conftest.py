import pytest
from nltk.corpus.reader import WordNetCorpusReader

from case_hf.thesaurus import references

# Each sense has its words and its parent.
SENSES = [
    (["entity"], None),
    (["rule"], 0),
    (["law", "statute", "legal_code"], 1),
    (["legislation", "statute"], 2),
    (["object"], 0),
    (["car", "automobile"], 4),
    (["mouse"], 4),
]


@pytest.fixture
def wordnet(tmp_path, monkeypatch):
    """A tiny WordNet in the real format, under nltk's own reader."""
    (folder := tmp_path / "nltk_data" / "corpora" / "wordnet").mkdir(parents=True)
    width, offsets, lines = 120, {}, []
    for place, (words, parent) in enumerate(SENSES):
        pointers = "000" if parent is None else f"001 @ {parent * width:08} n 0000"
        line = f"{place * width:08} 00 n {len(words):02x} {' '.join(f'{word} 0' for word in words)} {pointers} | gloss"
        lines.append(line.ljust(width - 1) + "\n")
        for word in words:
            offsets.setdefault(word, []).append(f"{place * width:08}")
    index = [f"{word} n {len(places)} 0 {len(places)} 0 {' '.join(places)}\n" for word, places in offsets.items()]
    files = {"data.noun": lines, "index.noun": index, "lexnames": ["00\tnoun.all\t1\n"]}
    for name in WordNetCorpusReader._FILES:
        (folder / name).write_text("".join(files.get(name, [])), newline="\n")
    monkeypatch.setattr("nltk.data.path", [str(tmp_path / "nltk_data")])
    monkeypatch.setattr(WordNetCorpusReader, "map_wn", lambda *_: None)
    with pytest.warns(UserWarning, match="multilingual"):
        reader = WordNetCorpusReader(str(folder), None)
    monkeypatch.setattr(references, "_load_wordnet", lambda: reader)
