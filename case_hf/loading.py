"""Load a saved model by name, with a clear message for each way that can fail."""

from pathlib import Path

from transformers import AutoConfig

from case_hf.configuration import CaseConfig
from case_hf.errors import InputError
from case_hf.modeling import CaseModel
from case_hf.pipeline import ContextExpansionPipeline
from case_hf.tokenization import CaseTokenizer

BUNDLED_MODEL = Path(__file__).parent / "bundled"


def looks_local(name: str) -> bool:
    """A Hub id is "org/name". Anything else is a path, so that a mistyped one is not sent to the Hub."""
    parts = name.split("/")
    return len(parts) != 2 or not parts[0][:1].isalnum() or Path(parts[0]).exists()


def load_pipeline(name: str | None, device: str | None = None) -> ContextExpansionPipeline:
    """`name` is a folder or a Hub id. None, or "bundled" where there is no such folder, is the bundled model."""
    if name is None or (name == BUNDLED_MODEL.name and not Path(name).exists()):
        name = str(BUNDLED_MODEL)
    if looks_local(name) and not (Path(name) / "config.json").is_file():
        problem = "has no config.json" if Path(name).is_dir() else "is not a folder"
        raise InputError(f"{name} {problem}. Give a folder that `case-hf train` wrote, or a Hub id such as org/name.")
    try:
        if not isinstance(AutoConfig.from_pretrained(name, trust_remote_code=False), CaseConfig):
            raise InputError(f"{name} is not a case-hf model. Give one that `case-hf train` wrote.")
        return ContextExpansionPipeline(
            CaseModel.from_pretrained(name), CaseTokenizer.from_pretrained(name), device=device
        )
    except InputError:
        raise
    except Exception as error:  # tokenizers raises a bare Exception for a damaged file
        raise InputError(
            f"Cannot load the model {name}: {error}\nCheck the name, and that its files are whole."
        ) from error
