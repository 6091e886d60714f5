"""C and C++: CMake, Meson and Autotools."""

from fixwright.ecosystems.base import Ecosystem, Sign, lexers
from fixwright.ecosystems.base.doc_rules import DocRules, Spacing
from fixwright.ecosystems.base.language import BRACED_IF, LINTER, SKIPS, Harmless, Language, Marker
from fixwright.syntax import Grammar
from fixwright.text.logs.cues import FILE, VERDICT, Cue

_QUERY = r"""
(_ condition: (_) @condition [consequence: (_) body: (_)] @branch)
(case_statement value: (_) @label) @branch
(initializer_pair designator: (subscript_designator) @key value: (_) @value)
(initializer_list (initializer_list . (_) @key . (_) @value .))
(init_declarator declarator: [(identifier) @binding (_ declarator: (identifier) @binding)] value: (_) @value)
(preproc_def name: (_) @binding value: (_) @value)
"""
_STRINGS = ("string_literal", "char_literal", "system_lib_string")

_LANGUAGE = Language(
    name="c",
    grammars=(Grammar("c", "tree_sitter_c", (".c", ".h"), ("comment",), _STRINGS),),
    query=_QUERY,
    suffixes=(".cc", ".cpp", ".cxx", ".hpp", ".m", ".mm"),
    patterns=(BRACED_IF,),
    test_paths=r"/test_[^/]*\.(?:c|cc|cpp)$",
    comment_markers=(Marker(LINTER, r"^\W++NOLINT"),),
    test_markers=(Marker(SKIPS, r"\bDISABLED_\w|\bGTEST_SKIP\b|\bXCTSkip", Harmless.NOWHERE),),
)

# C's grammar cannot parse code that leans on the preprocessor, so C is read by its tokens.
_DOCS = DocRules(
    ".c .h .cc .cpp .cxx .hh .hpp .hxx .cu .cuh .mm",
    lexers.c(),
    Spacing.FREE,
    line_directives=r"cppcheck-suppress",
    directives=r"IWYU pragma|NOTREACHED|ARGSUSED",
    code_comments=r"\A/\*\[clinic",
)


ECOSYSTEM = Ecosystem(
    suffixes="c h cc cpp cxx hh hpp",
    definition_keywords="union define",
    dependency_files="vcpkg.json conanfile.*",
    build_files="CMakeLists.txt *.cmake meson.build configure configure.ac",
    checks=(r"ctest\b",),
    skips_tests=(r"cmake ",),  # its options and targets often say "test"
    builds=(r"(?:cmake|meson|ninja|configure|autoreconf)\b",),
    signs=(Sign("module", r"fatal error: '?([\w/.+-]++)'?(?:: No such file or directory| file not found)"),),
    programs=(r"cmake|gcc|g\+\+|clang",),
    module_endings=(r"\.h", r"\.hpp"),
    cues=(
        Cue("linkers", VERDICT, 2, 3, rf"{FILE}:\S*+ undefined reference to"),
        Cue("sanitizers, CMake", VERDICT, 0, 25, r"==\d++== ?ERROR: |CMake Error"),
    ),
    languages=(_LANGUAGE,),
    doc_rules=(_DOCS,),
    variables="CC CXX CFLAGS CXXFLAGS CPPFLAGS LDFLAGS PKG_CONFIG_PATH",
)
