"""C and C++: CMake, Meson and Autotools."""

from fixwright.ecosystems.base import Ecosystem, Sign
from fixwright.text.logs.cues import FILE, VERDICT, Cue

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
)
