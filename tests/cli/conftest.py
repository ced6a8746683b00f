import pytest

from case_hf.cli import main


@pytest.fixture
def run(capsys):
    """Run `case-hf`, and return its exit code, output and messages."""

    def run(*arguments):
        with pytest.raises(SystemExit) as exit_info:
            main(list(map(str, arguments)))
        return (exit_info.value.code, *capsys.readouterr())

    return run
