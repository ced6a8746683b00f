from case_hf.data.folder import ListRow
from case_hf.training.labels import choose_labels
from case_hf.training.usage import find_hypernyms, find_mass_nouns


def labels_of(lists, min_count=1):
    return choose_labels(lists, [False] * len(lists), min_count)


def test_number_is_merged_and_names_are_left_whole():
    lists = [["vitamins", "diabetes", "United States", "Windows"]] * 3 + [["vitamin", "diabetes", "Windows"]]
    assert sorted(labels_of(lists).terms) == ["United States", "Windows", "diabetes", "vitamin"]


def test_case_parts_two_terms_only_if_they_keep_different_company():
    lists = [["turkey", "goose", "duck"], ["Turkey", "Greece", "Iran"], ["turkey", "Goose", "duck"]] * 3
    assert sorted(labels_of(lists).terms) == ["Greece", "Iran", "Turkey", "duck", "goose", "turkey"]


def test_rare_terms_are_no_labels():
    assert labels_of([["tin", "zinc", "osmium"], ["tin", "zinc", "lead"]], min_count=2).terms == ["tin", "zinc"]


def test_hypernyms_and_mass_nouns_are_read_off_the_lists():
    rows = [ListRow("", ["rice", "beans", "bean"], "", None, "cheap foods")] * 3 + [ListRow("", ["food", "fuel"], "")]
    labels = labels_of([row.terms for row in rows])
    food = [labels.id_of["food"]]
    assert find_hypernyms(rows, labels) == {labels.id_of["rice"]: food, labels.id_of["bean"]: food}
    assert find_mass_nouns(rows) == ["rice"]
