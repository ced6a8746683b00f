"""Derive lists from the WebIsA database (Seitner et al., LREC 2016)."""
