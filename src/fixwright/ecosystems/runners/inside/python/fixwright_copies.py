# mypy: ignore-errors
"""Imports the project's own modules from the tree, where `pip install .` left a copy of them."""

import os
import sys

from fixwright_settings import HOOKS, NAME, PROJECTS, RESULTS, ROOT

_read_sites = set()
_copies = {}  # by top-level name


def _read(path):
    try:
        with open(path, encoding="utf-8", errors="replace") as file:
            return file.read()
    except OSError:
        return ""


def _folders(parent):
    try:
        names = sorted(name for name in os.listdir(parent) if name not in ("build", "node_modules") and name[0] != ".")
    except OSError:
        return []
    return [os.path.join(parent, name) for name in names if os.path.isdir(os.path.join(parent, name))]


class Copy:
    """One top-level package or module that was installed from this repository."""

    def __init__(self, site, project):
        self.site, self.project, self.files, self._source = site, project, set(), None

    def source(self):
        """The folder of the tree that holds most of these files, or "" if none holds any."""
        if self._source is None:
            near = [self.project, *_folders(self.project)]
            self._source = self._best(near) or self._best([folder for up in near[1:] for folder in _folders(up)])
        return self._source

    def _best(self, folders):
        sample = sorted(name for name in self.files if name.endswith(".py"))[:50]
        counts = [sum(os.path.isfile(os.path.join(folder, name)) for name in sample) for folder in folders]
        return folders[counts.index(max(counts))] if any(counts) else ""


def _project_of(info):
    """The folder of the tree that a distribution was built from, or None if it is another's or needs no help."""
    origin = _read(os.path.join(info, "direct_url.json"))
    if '"editable":true' in origin.replace(" ", ""):
        return None
    for address in PROJECTS:
        _, found, rest = origin.partition('"' + address)
        if found and rest[:1] in '/"':
            folder = ROOT + rest.partition('"')[0].replace("%20", " ")
            return folder if os.path.isdir(folder) else ROOT
    name = os.path.basename(info).partition("-")[0]
    return ROOT if name.lower().replace(".", "_") == NAME else None


def _installed_files(info):
    """Nothing if this check built and installed them itself."""
    record = os.path.join(info, "RECORD")
    lines = _read(record).splitlines()
    is_new = lines and os.path.getmtime(record) > os.path.getmtime(os.path.join(HOOKS, "only"))
    return [] if is_new and "/dist/" not in _read(os.path.join(info, "direct_url.json")) else lines


def _survey(site):
    _read_sites.add(site)
    for entry in os.listdir(site) if os.path.isdir(site) else ():
        project = entry.endswith(".dist-info") and _project_of(os.path.join(site, entry))
        for line in _installed_files(os.path.join(site, entry)) if project else ():
            name = line.partition(",")[0]
            top = name.partition("/")[0].partition(".")[0]
            if name.endswith((".py", ".so")) and top:
                _copies.setdefault(top, {}).setdefault(entry + site, Copy(site, project)).files.add(name)


def _note(path):
    """Tell the host that an installed file was used, so that it can say whether that matters."""
    with open(os.path.join(RESULTS, "copies"), "a", encoding="utf-8") as file:
        file.write(path + "\n")


def _redirect(name, spec, find, copy):
    installed = spec.origin[len(copy.site) + 1 :] if spec and spec.origin else None
    if spec and not (installed in copy.files and spec.origin.startswith(copy.site)):
        return None
    own = copy.source() and find(name, [os.path.join(copy.source(), *name.split(".")[:-1])])
    if not (own and own.loader):
        if spec:
            _note(installed)
        return None
    if spec and spec.submodule_search_locations and own.submodule_search_locations:
        own.submodule_search_locations += spec.submodule_search_locations  # for what the build generated
    return own


def from_the_tree(name, spec, find):
    """The spec of the tree's module in place of that of its installed copy. Any other stays as it is."""
    try:
        for site in sys.path:
            if site not in _read_sites and str(site).endswith(("site-packages", "dist-packages")):
                _survey(site)
        for copy in _copies.get(name.partition(".")[0], {}).values():
            own = _redirect(name, spec, find, copy)
            if own:
                return own
    except (OSError, TypeError):
        pass
    return spec
