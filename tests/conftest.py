import string

import pytest
import torch
from huggingface_hub import constants
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers
from toy import sentences, trees, write_corpus
from transformers import AutoTokenizer, BertConfig, BertForMaskedLM, PreTrainedTokenizerFast, pipeline

import case_hf  # noqa: F401
from case_hf.cli import main
from case_hf.data.derive import derive
from case_hf.distillation.loop import distill
from case_hf.distillation.options import DistillationOptions
from case_hf.thesaurus.conllu import as_conllu
from case_hf.thesaurus.parsing import read_treebank
from case_hf.training.arguments import TrainingOptions
from case_hf.training.loop import train


@pytest.fixture(scope="session", autouse=True)
def offline():
    """Only a test with a Hub of its own may send requests."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HF_HUB_OFFLINE", "1")
        patch.setattr(constants, "HF_HUB_OFFLINE", True)
        yield


@pytest.fixture(scope="session")
def corpus(tmp_path_factory):
    return write_corpus(tmp_path_factory.mktemp("corpus") / "corpus.jsonl", sentences())


@pytest.fixture(scope="session")
def data(corpus):
    derive([corpus], corpus.parent / "lists")
    return corpus.parent / "lists"


@pytest.fixture(scope="session")
def backbone(tmp_path_factory):
    """A tiny, untrained BERT, so that the tests download nothing."""
    folder = tmp_path_factory.mktemp("backbone") / "tiny-bert"
    special = {f"{name}_token": f"[{name.upper()}]" for name in ("pad", "unk", "cls", "sep", "mask")}
    words = sorted({word.strip(",.").lower() for text in sentences() for word in text.split()})
    pieces = [*special.values(), *words, *string.ascii_lowercase, *(f"##{c}" for c in string.ascii_lowercase), ".", ","]
    backend = Tokenizer(
        models.WordPiece({piece: i for i, piece in enumerate(dict.fromkeys(pieces))}, unk_token="[UNK]")
    )
    backend.normalizer, backend.pre_tokenizer = normalizers.BertNormalizer(), pre_tokenizers.BertPreTokenizer()
    PreTrainedTokenizerFast(tokenizer_object=backend, **special).save_pretrained(folder)
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    BertForMaskedLM(BertConfig(vocab_size=backend.get_vocab_size(), **sizes)).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def options_for(backbone):
    def options(encoder, **changes):
        pretrained = backbone if encoder == "transformer" else None
        return TrainingOptions(
            **{"encoder": encoder, "backbone": pretrained, "hidden_size": 16, "epochs": 4, **changes}
        )

    return options


@pytest.fixture(scope="session")
def trained(data, options_for, tmp_path_factory):
    """The folder of a model with this encoder, trained on first use."""
    root = tmp_path_factory.mktemp("models")

    def folder(encoder):
        if not (root / encoder).exists():
            train(data, root / encoder, options_for(encoder))
        return root / encoder

    return folder


@pytest.fixture(scope="session")
def teacher(backbone, tmp_path_factory):
    """A language model that is fond of mangoes."""
    folder, tokenizer = tmp_path_factory.mktemp("teacher") / "mango-bert", AutoTokenizer.from_pretrained(backbone)
    model = BertForMaskedLM.from_pretrained(backbone)
    model.get_output_embeddings().bias.data[tokenizer.convert_tokens_to_ids("mango")] = 3
    for part in (model, tokenizer):
        part.save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def distillation(trained, teacher):
    return DistillationOptions(str(trained("transformer")), (teacher,), epochs=1, batch_size=8, learning_rate=0.003)


@pytest.fixture(scope="session")
def distilled(data, distillation, tmp_path_factory):
    distill(data, folder := tmp_path_factory.mktemp("distilled"), distillation)
    return folder


@pytest.fixture(scope="session", params=["nbow", "transformer"])
def encoder(request):
    return request.param


@pytest.fixture(scope="session")
def expand(trained, encoder):
    return pipeline("context-expansion", model=str(trained(encoder)), model_kwargs={"low_precision": False})


@pytest.fixture(scope="session")
def conllu(tmp_path_factory):
    path = tmp_path_factory.mktemp("trees") / "toy.conllu"
    path.write_text("".join(map(as_conllu, trees())), encoding="utf-8")
    return path


@pytest.fixture(scope="session")
def treebank(conllu):
    return read_treebank([conllu])


@pytest.fixture(scope="session")
def bundled():
    return pipeline("context-expansion")


@pytest.fixture
def run(capsys):
    """Run `case-hf`, and return its exit code, output and messages."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main(list(map(str, arguments)))
        return (exit_info.value.code, *capsys.readouterr())

    return run
