"""A thesaurus from a corpus's grammar, after Hagiwara, Ogawa and Toyama's work on indirect dependency."""

from case_hf.thesaurus.lookup import Thesaurus

__all__ = ["Thesaurus"]
