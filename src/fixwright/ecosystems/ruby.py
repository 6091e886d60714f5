"""Ruby: Bundler, Rake and RSpec."""

from fixwright.ecosystems.base import Ecosystem, Manifest, Sign
from fixwright.ecosystems.manifests import lines_starting
from fixwright.text.logs.cues import VERDICT, Cue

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
)
