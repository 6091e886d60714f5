"""How to say what a tool's failures look like.

A pattern is matched at the start of a line, after any indentation and any prefix that a task runner added. It takes
time linear in the line, and never tells one digit from another, since sifting sees every digit as 0. Near the start
of a pattern, `(?:x|)` is much faster than `(?:x)?`.
"""

from typing import NamedTuple

# Weights
VERDICT = 3  # a tool names what failed
TROUBLE = 2  # an error, which a passing run might print too
HINT = 1  # a worrying word

# In place of a tool's name
TOTALS, WRAPPER, GENERIC = "a closing count", "a program that ran the one which failed", "any program"

FILE = r"[^ \t\n:(]++"  # patterns that start with this share one scan of the file's name


class Cue(NamedTuple):
    tool: str
    weight: int
    before: int  # how many lines around it belong to it
    after: int
    pattern: str
    telling: bool = True  # whether it tells this failure from another, as a count or an exit status does not
    subject: tuple[int, ...] = ()  # where else, counting from this line, the tool says what failed
