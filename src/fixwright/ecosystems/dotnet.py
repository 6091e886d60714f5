"""C#, F# and Visual Basic: .NET and NuGet."""

from fixwright.ecosystems.base import Ecosystem, Manifest, Prefetch, lexers
from fixwright.ecosystems.base.doc_rules import DocRules, Spacing
from fixwright.ecosystems.manifests import lines_starting
from fixwright.text.logs.cues import VERDICT, Cue

_PACKAGES = lines_starting("<Package(?:Reference|Version) ")

ECOSYSTEM = Ecosystem(
    suffixes="cs fs vb",
    manifests=(Manifest("*.csproj *.fsproj Directory.Packages.props", _PACKAGES, "dotnet restore"),),
    publishes=(r"(?:dotnet )?nuget push",),
    installs=(r"dotnet (?:tool )?restore",),
    builds=(r"dotnet (?:build|generate)",),
    prefetches=(Prefetch(r"dotnet (?:test|build|format)\b", "dotnet restore"),),
    programs=("dotnet",),
    cues=(Cue("dotnet test", VERDICT, 2, 15, r"Failed \S++ \[[<\d]"),),
    doc_rules=(DocRules(".cs", lexers.CSHARP, Spacing.FREE, directives=r"ReSharper (?:disable|restore)"),),
    toolchain_paths="$DOTNET_ROOT",
    cache_paths="~/.nuget/packages",
)
