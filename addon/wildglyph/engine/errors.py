"""The one error that users are meant to read."""


class WildglyphError(Exception):
    """A problem with the user's input or machine. Its text is a single line that names the cause."""

    def __init__(self, message: str) -> None:
        super().__init__(" ".join(message.splitlines()))
