"""The one error that is meant for users."""


class InputError(ValueError):
    """Input that Gapsheet refuses. The message is one line that names the cause."""
