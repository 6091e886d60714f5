"""Go's comments, exported names and imports."""

from dataclasses import replace

from fixwright.ecosystems.documenting.rules import DocRules, Spacing

_DECLARATIONS = """
(comment) @comment
(package_clause (package_identifier) @package)
(function_declaration name: (_) @name) @function @public
(method_declaration receiver: (_ (parameter_declaration type: (_) @owner)) name: (_) @name) @method @public
(type_spec name: (_) @name) @type @public
(type_alias name: (_) @name) @type @public
(source_file (const_declaration (const_spec name: (identifier) @name) @constant @public))
(source_file (var_declaration (var_spec name: (identifier) @name) @variable @public))
(field_declaration name: (_) @member)
(method_elem name: (_) @member)
(const_declaration "(") @hidden
(source_file (package_clause (package_identifier) @_name (#eq? @_name "main"))) @hidden
"""

GO = DocRules(
    ".go",
    "grammar",
    Spacing.LINES,
    line_directives=r"lint:ignore|\+build\b",
    directives=r"revive ?:",
    code_comments=(
        r"\A//(?:[a-z0-9]+:[a-z0-9]|line |export |extern |sys(?:nb)?\s)|\A// ?\+[a-z]|\A/\*line "
        r"|\A//\s*@(?:Summary|Description|Param|Success|Failure|Router)\b"
    ),
    preamble=r'(?:import\s*(?:\(\s*)?)?"C"',
    language="Go",
    declarations=_DECLARATIONS,
    wrappers="type_declaration const_declaration var_declaration",
    doc_comment=r"//(?![a-z0-9]+:[a-z0-9])|/\*",
    must_touch=True,
    styles=(("Go doc (`// Name does this.`)", ""),),
    opening_name=r"/[/*]\s*+(?:(?:An?|The) )?(\w++) (\w++)",
    # Lower-case names are private, and the standard library's interfaces document these methods.
    exempt_names=r"[^A-Z].*|Error|Unwrap|String|Read|Write|Close|ServeHTTP|Len|Less|Swap|(?:Unm|M)arshal(?:JSON|Text)",
    private_paths=r"(?:^|/)(?:internal/|_)",
    fences="go golang",
    imports=(r'(?m)^[ \t]*+(?:import )?(?:[\w.]++ )?"(?P<source>[\w.-]++/[\w./-]++)"[ \t]*+$',),
    standard_names="bytes context errors fmt http io json log os sort strings sync time url",
    manifest="go.mod",
    package_name=r"(?m)^module (\S++)",
)
GO_TEST = replace(GO, files="_test.go", block=r"(?i)/[/*]\s*(?:unordered )?output:")
DOC_RULES = (GO_TEST, GO)
