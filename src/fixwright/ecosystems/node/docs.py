"""JavaScript's and TypeScript's comments, exports, imports and package scripts."""

from dataclasses import replace

from fixwright.ecosystems.base.doc_rules import DocRules, Spacing

_FUNCTION = """[
  (arrow_function parameters: (_) @parameters) (arrow_function parameter: (_) @parameters)
  (function_expression parameters: (_) @parameters) (generator_function parameters: (_) @parameters)]"""
_SHARED = f"""
(comment) @comment
(decorator) @attribute
(function_declaration name: (_) @name parameters: (_) @parameters) @function
(generator_function_declaration name: (_) @name parameters: (_) @parameters) @function
(class_declaration name: (_) @name) @class
(method_definition name: [(property_identifier) (private_property_identifier)] @name
  parameters: (_) @parameters) @method
(variable_declarator name: (identifier) @name value: {_FUNCTION}) @function
(program (_ (variable_declarator name: (identifier) @name) @variable))
(export_statement (_ (variable_declarator name: (identifier) @name) @variable))
(pair key: (property_identifier) @name value: {_FUNCTION}) @method
(assignment_expression left: (member_expression object: (_) @owner property: (_) @name) right: {_FUNCTION}
  (#not-match? @owner "^(module|exports)")) @method @public
(assignment_expression left: (member_expression object: (_) @_of property: (_) @name) right: {_FUNCTION}
  (#match? @_of "^(module[.])?exports$")) @function @public
(assignment_expression left: (_) @_to right: (function_expression name: (_) @name parameters: (_) @parameters)
  (#eq? @_to "module.exports")) @function @public
(arrow_function parameter: (_) @parameter @parameters)
(export_statement declaration: (_)) @public
(class_body (method_definition) @public)
(export_statement (export_clause (export_specifier name: (_) @exported)) !source)
(export_statement value: (identifier) @exported)
(assignment_expression left: (_) @_to (#match? @_to "^(module[.])?exports([.][A-Za-z_]+)?$") right: [
  (identifier) @exported (object [(shorthand_property_identifier) @exported (pair value: (identifier) @exported)])])
(variable_declarator value: [(identifier) (member_expression)]) @hidden
(variable_declarator value: (call_expression function: (identifier) @_call (#eq? @_call "require"))) @hidden
(class_declaration (class_heritage) body: (_) @hidden)
"""
_JAVASCRIPT = """
(field_definition property: (_) @name value: (arrow_function parameters: (_) @parameters)) @method @public
(formal_parameters [(identifier) @parameter (assignment_pattern left: (identifier) @parameter)
  (rest_pattern (identifier) @parameter) @rest [(object_pattern) (array_pattern)] @unnamed
  (assignment_pattern left: [(object_pattern) (array_pattern)] @unnamed)]) @parameters
"""
_TYPESCRIPT = """
(function_signature name: (_) @name parameters: (_) @parameters) @function
(method_signature name: (property_identifier) @name parameters: (_) @parameters) @method
(abstract_method_signature name: (_) @name parameters: (_) @parameters) @method @public
(public_field_definition name: (_) @name value: (arrow_function parameters: (_) @parameters)) @method @public
(property_signature name: (_) @name type: (_ (function_type parameters: (_) @parameters))) @method
(variable_declarator name: (_) @name type: (_ (function_type parameters: (_) @parameters)) @_wins) @function
(public_field_definition name: (_) @name type: (_ (function_type parameters: (_) @parameters)) @_wins) @method @public
(abstract_class_declaration name: (_) @name) @class
(abstract_class_declaration (class_heritage) body: (_) @hidden)
(interface_declaration name: (_) @name) @interface
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(internal_module name: (_) @name) @module
(module body: (_) @hidden)
(property_signature name: (property_identifier) @member)
(formal_parameters (_ pattern: [(identifier) @parameter (rest_pattern (identifier) @parameter) @rest
  [(object_pattern) (array_pattern)] @unnamed])) @parameters
"""
_SOURCE = r"""["'](?P<source>[^"'\s]++)["']"""
_BOUND = r"(?:\{(?P<names>[^{}]{0,2000}+)\}|(?:\* as )?(?P<alias>[\w$]++))"


def _package_scripts(text: str) -> list[str]:
    import json

    try:
        return list(json.loads(text).get("scripts", ()))
    except (ValueError, AttributeError, TypeError, RecursionError):
        return ["*"]


JAVASCRIPT = DocRules(
    ".js .jsx .mjs .cjs",
    "grammar",
    Spacing.LINES,
    line_directives=(
        r"ts-(?:ignore|expect-error)|Flow(?:FixMe|Expected|Ignore)|deno-(?:lint|fmt)-ignore(?!-)"
        r"|(?:istanbul|[cv]8) ignore (?:next|if|else)"
    ),
    directives=(
        r"tslint ?:|eslint-(?:disable|enable|env)|eslint [\w@/-]+ ?:|(?:oxlint|stylelint)-(?:dis|en)able|js[hl]int \w"
        r"|deno-\w+-ignore|(?:istanbul|[cv]8|node:coverage) (?:ignore|disable|enable)|ts-(?:no)?check"
        r"|webpack[A-Z]\w*:|vite-ignore|_{2}[A-Z_]+_{2} ?\*/"
    ),
    code_comments=(
        r"\A(?:/\* ?(?:globals?|exported) [\w$]+(?:[,:][\w$,:\s]*| ?)\*/|/// ?<(?:reference|amd-)|/\*::?\s)"
        r"|(?:^|[*/])[ \t]{0,8}@(?:jsx\w*|flow|noflow|(?:jest|vitest)-environment|ngInject|refresh|__\w+__)\b"
    ),
    language="JavaScript",
    declarations=_SHARED + _JAVASCRIPT,
    wrappers=(
        "export_statement lexical_declaration variable_declaration ambient_declaration expression_statement "
        "assignment_expression"
    ),
    doc_comment=r"/\*\*",
    styles=(
        ("JSDoc (`@param {type} name`)", r"@(?:param|returns?) \{"),
        ("TSDoc (`@param name - text`)", r"@param \w++ - "),
        ("JSDoc (`@param name text`, with no types)", r"@param \w"),
    ),
    parameter_tag=(
        r"(?m)(?:^|\*)[ \t]*+@(?:param|arg|argument)\s++(?:\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\}[ \t]*+)?+"
        r"\[?(?:\.\.\.)?(?!this\b)([A-Za-z_$][\w$]*+)"
    ),
    reads_any_argument=r"\barguments\b",
    overloads_share=True,
    about_another=r"@(?:callback|typedef|overload|event|name|signature|also)\b",
    exempt=r"@(?:internal|private|ignore|hidden)\b|(?:^|\n)\s*+(?:private|protected|override) [\w ]*\Z",
    exempt_names=r"[_#].*|constructor|toString|toJSON",
    private_paths=r"^(?:scripts?|tools|bin|build|website|site|www)/|(?:^|/)(?:internal/|\.)|\.(?:config|stories)\.|(?i:gulpfile|gruntfile)",
    fences="js javascript jsx mjs cjs ts typescript tsx",
    imports=(
        rf"\bimport\s++(?:type\s++)?(?:[\w$]++,\s*+)?{_BOUND}\s*+from\s*+{_SOURCE}",
        rf"\b(?:const|let|var)\s++{_BOUND}\s*+=\s*+(?:require|await import)\({_SOURCE}\)(?![.(])",
    ),
    standard_names=(
        "console document localStorage process require sessionStorage structuredClone window Array JSON Math Object "
        "Promise"
    ),
    manifest="package.json",
    package_name=r'\A\s*+\{(?:[^{}]|\{[^{}]*+\})*?"name"\s*+:\s*+"([^"]++)"',
    script_files="package.json",
    # Without `run`, a word may be one of the package manager's own commands, or a program.
    script_command=r"(?:(?:npm|pnpm|yarn|bun) run(?:-script)? |(?:pnpm|yarn) (?=[\w-]++:))(\w[\w:-]*+)",
    scripts=_package_scripts,
)
TYPESCRIPT = replace(JAVASCRIPT, files=".ts .tsx .mts .cts", language="TypeScript", declarations=_SHARED + _TYPESCRIPT)
DOC_RULES = (JAVASCRIPT, TYPESCRIPT)
