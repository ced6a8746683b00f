"""The error for a user's mistake."""


class InputError(ValueError):
    """Bad input. The message names the cause and the remedy, so the command line shows it with no traceback."""
