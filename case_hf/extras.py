"""Libraries that only one feature needs."""

from importlib.util import find_spec

from case_hf.errors import InputError


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise InputError(f'This needs {missing[0]}, which the extra "{extra}" brings: pip install "case-hf[{extra}]"')
