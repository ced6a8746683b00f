import json
import math

import numpy as np
import pytest
from scipy import sparse

from case_hf.errors import InputError
from case_hf.thesaurus.measures import Benchmark, eleven_point_precision
from case_hf.thesaurus.references import References
from case_hf.thesaurus.weighting import faded, positive_pmi, shrunk_rows, tf_idf

COUNTS = sparse.csr_array(np.array([[4, 1, 0], [0, 2, 1], [0, 1, 1]], dtype=np.float32))


def test_tf_idf_by_hand():
    idf = math.log(3 / 2) / math.log(3)
    assert tf_idf(COUNTS).toarray() == pytest.approx(np.array([[4, 0, 0], [0, 0, idf], [0, 0, idf]]))


def test_the_eleven_points_by_hand():
    # Precision is 1/2 at a third of the recall and 2/3 at two thirds, and the last word is never found.
    assert eleven_point_precision(np.array([2, 3]), 3) == pytest.approx(7 * (2 / 3) / 11)
    assert eleven_point_precision(np.array([], dtype=int), 3) == 0


def test_positive_pmi_by_hand():
    share = 4**0.75 / (2 * 4**0.75 + 2**0.75)
    assert positive_pmi(COUNTS).toarray()[0] == pytest.approx([math.log(4 / 5 / share), 0, 0])


def test_longer_paths_weigh_less():
    assert faded(COUNTS, np.array([1, 2, 3])).toarray()[:2] == pytest.approx(np.array([[4, 0.6, 0], [0, 1.2, 0.36]]))


def test_one_lucky_context_does_not_outweigh_many():
    word, lucky, alike = [9] + [1] * 19 + [0] * 20, [1] + [0] * 39, [1] * 40
    vectors = shrunk_rows(sparse.csr_array(np.array([word, lucky, alike], dtype=np.float32))).toarray()
    assert vectors[1:] @ vectors[0] == pytest.approx([0.9 / 2 / 21, 28 / 10 / math.sqrt(40) / 2 * 2 / 3])


def test_wordnet_and_files_join(wordnet, tmp_path):
    (tmp_path / "a.txt").write_text("Law, rule; by law\n\nmouse,rodent\n")
    (tmp_path / "b.tsv").write_text("head\tWords\n1\tlaw,canon\n")
    references = References([tmp_path / "a.txt", tmp_path / "b.tsv"])
    assert references.synonyms("law") == {"statute", "rule", "canon"}
    assert references.similarity("law", "statute") == 1
    assert references.similarity("law", "legislation") == 2 * 3 / (3 + 4)
    assert references.similarity("statute", "car") == 2 * 1 / (3 + 3)


def test_wordnets_own_similarity_scores_full_marks(wordnet):
    references, words = References(), ["law", "statute", "car", "automobile", "mouse"]
    benchmark = Benchmark(references, words)
    measures = benchmark.measure(words, lambda row: [references.similarity(words[row], word) for word in words])
    # "statute" also has the synonym "legislation", which these words lack.
    assert measures == pytest.approx((4, 100 * (3 + 6 / 11) / 4, 1))


def test_missing_wordnet_names_its_command(monkeypatch):
    monkeypatch.setattr("nltk.data.path", [])
    with pytest.raises(InputError, match=r"python -m nltk\.downloader wordnet"):
        References()


def test_evaluate_and_study(run, wordnet, conllu, tmp_path):
    run("thesaurus", "build", conllu, "--output", tmp_path / "words")
    (tmp_path / "queries.txt").write_text("Car\n")
    output = run("thesaurus", "evaluate", tmp_path / "words", "--queries", tmp_path / "queries.txt", "--json")[1]
    assert json.loads(output) == {"queries": 1, "average_precision": 100, "correlation": None}
    command = "thesaurus", "study", conllu, "--output", tmp_path / "study", "--min-count", 2
    code, report, _ = run(*command)
    assert code == 0
    assert all(part in report for part in ("| dep123 |", "| word2vec |", "nearest to `legislation`"))
    assert [file.name for file in sorted((tmp_path / "study").glob("*.png"))] == ["figure-1.png", "figure-4.png"]
    assert run(*command)[1] == report
