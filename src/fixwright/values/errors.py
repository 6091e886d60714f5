"""The three ways in which work is interrupted."""


class Failure(Exception):
    """The run cannot go on. The message gives the cause and the remedy."""


class Refusal(Exception):
    """One command was not carried out. The message tells the model what to do instead; the record keeps line one."""


class Cancelled(BaseException):
    """SIGINT or SIGTERM arrived."""
