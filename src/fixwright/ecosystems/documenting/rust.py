"""Rust's comments, public items and imports."""

from fixwright.ecosystems.documenting.rules import DocRules, Spacing

_DECLARATIONS = """
[(line_comment) (block_comment)] @comment
(attribute_item) @attribute
(function_item name: (_) @name) @function
(function_signature_item name: (_) @name) @function
[(struct_item name: (_) @name) (enum_item name: (_) @name) (union_item name: (_) @name)] @type
(type_item name: (_) @name) @type
(trait_item name: (_) @name) @trait
[(const_item name: (_) @name) (static_item name: (_) @name)] @constant
(mod_item name: (_) @name) @module
(impl_item type: (_) @name) @scope @public
[(field_declaration name: (_) @member) (enum_variant name: (_) @member) (macro_definition name: (_) @member)]
(_ (visibility_modifier) @_who (#eq? @_who "pub")) @public
(trait_item body: (_ [(function_item) (function_signature_item)] @public))
(use_declaration (visibility_modifier) @_who argument: (_) @exported (#eq? @_who "pub"))
(impl_item trait: (_)) @hidden
(source_file (inner_attribute_item) @_says (#match? @_says "doc.hidden|allow.missing_docs")) @hidden
"""

RUST = DocRules(
    ".rs",
    "grammar",
    Spacing.FREE,
    directives=r"cbindgen ?:",
    code_comments=r"\A//[@~]",
    # An item whose doc comments a macro turns into help, a schema or a message.
    passages=(
        r"^(?:[ \t]*+(?:///|#\[).*\n){0,200}?([ \t]*+)#\[derive\([^)]*"
        r"\b(?:Parser|Args|Subcommand|ValueEnum|StructOpt|FromArgs|Bpaf|JsonSchema|ToSchema|displaydoc)\b"
        r"(?s:.*?)(?:^\1\}|^\1(?:pub\S* )?struct [^{\n]*;$|\Z)"
    ),
    passages_if=r"\b(?:clap|structopt|argh|bpaf|schemars|utoipa|displaydoc|JsonSchema|Parser)\b",
    language="Rust",
    declarations=_DECLARATIONS,
    doc_comment=r"///(?!/)|/\*\*|#\[(?:cfg_attr\([^=]*)?doc\s*=",
    styles=(("rustdoc (`///`, with sections such as `# Errors`)", r"/// # [A-Z]"),),
    exempt=r"doc\(hidden\)|cfg\(test\)|allow\([^)]*missing_docs",
    exempt_names=r"_.*",
    private_paths=r"(?:^|/)(?:main\.rs|build\.rs|bin/|benches/|fuzz/|xtask/)",
    fences="rust rs",
    imports=(r"\buse (?P<source>\w++)::(?P<names>[^;]{1,2000}+);",),
    standard_names="BTreeMap BTreeSet HashMap HashSet PathBuf RefCell RwLock VecDeque",
    manifest="Cargo.toml",
    package_name=r'(?m)^\[(?:package|lib)\]\n(?:[^\[\n].*\n|\n)*?name\s*=\s*"([^"]++)"',
)
DOC_RULES = (RUST,)
