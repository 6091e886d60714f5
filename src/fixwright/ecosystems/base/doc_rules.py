"""The form in which a language describes its comments and its docs. Every pattern is a regular expression."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Literal

from fixwright.ecosystems.base.lexers import States


class Spacing(Enum):
    """How much the white space between tokens means."""

    FREE = auto()  # it only keeps tokens apart
    LINES = auto()  # a line break can end a statement
    EXACT = auto()  # all of it counts, but for blank lines and the ends of lines


NEVER = r"(?!)"


@dataclass(frozen=True)
class DocRules:
    """What the docs guard and the docs finder know of one language. All but the first two fields may be left out.

    `declarations` is a tree-sitter query. Where several matches declare one node, the one that captures most counts.

    - `@function`, `@method`, `@constructor`, `@class`, `@interface`, `@trait`, `@type`, `@constant`, `@variable`,
      `@module` or `@scope` (a block that adds to a type) is a declaration. It comes with its `@name`, its
      `@parameters`, and its `@owner` if that is not the declaration around it.
    - `@parameter` and `@unnamed` are entries of the `@parameters` in the same match. A `@rest` takes any number.
    - `@public` marks a declaration or its wrapper, and `@exported` holds names that are made public from afar.
      Nothing inside a `@hidden` node needs a comment. An `@heir` is a type whose members may inherit theirs.
    - `@comment` and `@attribute` may stand before a declaration.
    - `@member` is any other name that the code declares, and `@package` the name that a file's names are used by.
    """

    files: str  # endings of a file's name, or whole names, separated by spaces

    # How the guard finds comments, and which of them are code because a tool reads them.
    reader: States | Literal["grammar", "python", "yaml"]
    spacing: Spacing = Spacing.EXACT
    line_directives: str = NEVER  # first words of a comment that acts on its own line or, standing alone, the next
    directives: str = NEVER  # first words of a comment that acts from its place in the code
    code_comments: str = NEVER  # the same, but matched anywhere in the comment, its mark included
    preamble: str = NEVER  # code that makes the comments just before it code as well
    block: str = NEVER  # a comment that makes the comments around it code as well
    passages: str = NEVER  # stretches of the file that a program reads or shows, comments and all
    passages_if: str = ""  # what a file must hold for those to count

    # How the finder reads source.
    language: str = ""  # as the model is told
    declarations: str = ""
    wrappers: str = ""  # kinds of node whose comment belongs to the declaration inside
    doc_comment: str = NEVER  # how one starts
    must_touch: bool = False  # a blank line parts a comment from the declaration below
    styles: tuple[tuple[str, str], ...] = ()  # each convention, and what shows it in a comment; the first that fits
    parameter_tag: str = NEVER  # its group is the name of a documented parameter
    reads_any_argument: str = NEVER  # in a function that takes more than its signature shows
    overloads_share: bool = False  # one comment may describe all the overloads of a name
    about_another: str = NEVER  # in a comment that does not describe the signature below it
    opening_name: str = NEVER  # where a comment begins with its subject; the groups are that name and the next word
    exempt: str = NEVER  # in all that leads up to a declaration's name, if nothing in it needs a comment
    exempt_names: str = NEVER
    private_paths: str = NEVER

    # How the finder reads pages.
    fences: str = ""  # what Markdown calls the language's samples
    imports: tuple[str, ...] = ()  # each has the group `source`, and may have `names` or `alias`
    standard_names: str = ""  # those of the standard library that samples use with no import
    manifest: str = ""  # the file that names a package
    package_name: str = NEVER  # its group is the name that the package is imported by
    script_files: str = ""  # endings of the files that declare scripts
    script_command: str = NEVER  # its group is the script that a command runs
    scripts: Callable[[str], Iterable[str]] | None = None  # a file's text to its scripts' names, as globs
