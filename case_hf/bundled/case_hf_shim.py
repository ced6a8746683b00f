"""Lets Transformers find this model's code, which is in the installed case-hf package."""

from case_hf import CaseConfig, CaseModel  # noqa: F401
