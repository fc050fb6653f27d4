"""The one error that users see."""


class PhraseboxError(Exception):
    """Its message names the cause and the next step."""
