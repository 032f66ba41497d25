"""What bad input causes."""


class TaggerError(Exception):
    """Bad data, a bad model file or a bad argument. The message says what to do next."""


class TaggerWarning(UserWarning):
    """Part of the input was passed over, and the rest was used."""
