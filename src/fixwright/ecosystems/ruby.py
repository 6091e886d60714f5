"""Ruby: Bundler, Rake and RSpec."""

from fixwright.ecosystems.base import Ecosystem, Manifest, Sign, lexers, version_manager
from fixwright.ecosystems.base.doc_rules import DocRules
from fixwright.ecosystems.manifests import lines_starting
from fixwright.text.logs.cues import VERDICT, Cue

_DOCS = DocRules(
    ".rb .rake .gemspec Gemfile Rakefile",
    lexers.ruby(),
    code_comments=r"#\s*+(?:rubocop|standard|typed|frozen[_-]string[_-]literal|shareable_constant_value) ?:|\A#:",
)


ECOSYSTEM = Ecosystem(
    suffixes="rb rake",
    library_folders=("/gems",),
    manifests=(Manifest("Gemfile *.gemspec", lines_starting(r"gem\b|\w+\.add_\w*dependency"), "bundle install"),),
    build_files="Rakefile",
    publishes=("gem push",),
    installs=(r"(?:bundle|gem) (?:install|update|config|env|create)\b",),
    checks=(r"(?:rspec|rubocop)\b",),
    wrappers=("bundle exec ",),
    task_runners=(r"rake(?: -\S++)*+ ",),
    signs=(Sign("module", r"cannot load such file -- (\S++)|Could not find gem '([\w-]++)"),),
    programs=("ruby|bundle",),
    package_lists=("Gemfile",),
    module_endings=(r"\.rb",),
    cues=(Cue("RSpec", VERDICT, 2, 15, "Failure/Error:"),),
    version_prefixes="ruby",
    doc_rules=(_DOCS,),
    toolchain_paths=version_manager("~/.rbenv", "$RBENV_ROOT"),
    cache_paths="~/.gem/ruby ~/.local/share/gem/ruby $GEM_HOME",
    installed_files="vendor/bundle/ Gemfile.lock",
    variables="GEM_PATH RBENV_VERSION",
)
