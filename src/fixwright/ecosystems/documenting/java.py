"""Java's comments, public members and imports."""

from fixwright.ecosystems.documenting.rules import DocRules, Spacing

_DECLARATIONS = """
[(line_comment) (block_comment)] @comment
(package_declaration [(identifier) (scoped_identifier)] @package)
[(class_declaration name: (_) @name) (enum_declaration name: (_) @name)] @class
(record_declaration name: (_) @name parameters: (_) @parameters) @class
[(interface_declaration name: (_) @name) (annotation_type_declaration name: (_) @name)] @interface
(method_declaration name: (_) @name parameters: (_) @parameters) @method
(constructor_declaration name: (_) @name parameters: (_) @parameters) @constructor
(formal_parameters [(formal_parameter name: (_) @parameter) (spread_parameter (_ name: (_) @parameter))]) @parameters
[(field_declaration declarator: (_ name: (_) @member)) (enum_constant name: (_) @member)]
(_ (modifiers ["public" "protected"])) @public
(interface_body (_) @public)
(_ [(superclass) (super_interfaces) (extends_interfaces)]) @heir
[(object_creation_expression (class_body) @hidden) (enum_constant (class_body) @hidden)]
"""

JAVA = DocRules(
    ".java",
    "grammar",
    Spacing.FREE,
    line_directives=r"NOPMD|NON-NLS",
    directives=r"CHECKSTYLE ?:",
    # Java decodes \u escapes before it looks for comments: one can end the comment, and a malformed one is an error.
    code_comments=r"(?<!\\)(?:\\\\)*+\\u++(?i:000[ad]|002[af]|(?![0-9a-f]{4}))",
    language="Java",
    declarations=_DECLARATIONS,
    doc_comment=r"/\*\*|///(?!/)",
    styles=(("Markdown Javadoc (`///`)", r"\A///"), ("Javadoc (`/** */`, with `@param` and `@return`)", "")),
    parameter_tag=r"(?m)(?:^|[*/])[ \t]*+@param[\s*]++([\w$]++)",
    exempt=r"@Override\b|@hidden\b|\bprivate [\w <>,.?\[\]]*\Z",
    exempt_names=r"main|toString|equals|hashCode|compareTo|clone",
    private_paths=r"(?:^|/)(?:internal|impl|javatests)/",
    fences="java",
    standard_names="Arrays Collections List Map Objects Optional String System",
    imports=(r"\bimport (?:static )?(?P<source>[a-z]\w*+(?:\.[a-z]\w*+)*+)\.(?P<names>[A-Z]\w*+)",),
)
DOC_RULES = (JAVA,)
