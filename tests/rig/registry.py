"""A loopback registry that speaks pip's, npm's, Cargo's and Go's protocols, and serves tiny packages."""

import base64
import hashlib
import io
import json
import tarfile
import zipfile

from .server import Response, Server


def tarred(top, files):
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w:gz") as archive:
        for name, text in files.items():
            info = tarfile.TarInfo(f"{top}/{name}")
            info.size, info.mode = len(text.encode()), 0o644
            archive.addfile(info, io.BytesIO(text.encode()))
    return buffer.getvalue()


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


class Registry:
    """With a `twin`, it is that registry's mirror: the same packages at its own address."""

    def __init__(self, twin=None):
        self.asked, self._twin, self._pages, self._releases = [], twin, {}, {}
        self.server = Server(self._answer)
        self.url = self.server.url
        self.env = {
            "PIP_INDEX_URL": f"{self.url}/simple",
            "UV_DEFAULT_INDEX": f"{self.url}/simple",
            "NPM_CONFIG_REGISTRY": f"{self.url}/npm/",
            "GOPROXY": f"{self.url}/go",
        }

    def wheel(self, name, version, code, requires=(), files=()):
        module = name.replace("-", "_")
        info = f"{module}-{version}.dist-info"
        metadata = ["Metadata-Version: 2.1", f"Name: {name}", f"Version: {version}"]
        content = {
            f"{module}/__init__.py": code,
            f"{info}/METADATA": "\n".join([*metadata, *(f"Requires-Dist: {each}" for each in requires), ""]),
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            **dict(files),
        }
        content[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in (*content, f"{info}/RECORD"))
        self._link(name, f"{module}-{version}-py3-none-any.whl", zipped(content))

    def source_archive(self, name, version, backend):
        """It has no metadata until its own build backend, with this code, has run."""
        stem = f"{name.replace('-', '_')}-{version}"
        system = '[build-system]\nrequires = []\nbuild-backend = "backend"\nbackend-path = ["."]\n'
        self._link(name, f"{stem}.tar.gz", tarred(stem, {"pyproject.toml": system, "backend.py": backend}))

    def npm(self, name, version, code, **fields):
        manifest, path = {"name": name, "version": version, **fields}, f"/npm/{name}/-/{name}-{version}.tgz"
        data = self._pages[path] = tarred("package", {"package.json": json.dumps(manifest), "index.js": code})
        dist = {
            "tarball": self.url + path,
            "shasum": hashlib.sha1(data).hexdigest(),
            "integrity": "sha512-" + base64.b64encode(hashlib.sha512(data).digest()).decode(),
        }
        versions = self._releases.setdefault(name, {})
        versions[version] = {**manifest, "dist": dist}
        times = dict.fromkeys(versions, "2020-01-01T00:00:00.000Z")
        page = {"name": name, "dist-tags": {"latest": version}, "versions": versions, "time": times}
        self._pages[f"/npm/{name}"] = json.dumps(page)

    def crate(self, name, version, code):
        manifest = f'[package]\nname = "{name}"\nversion = "{version}"\nedition = "2021"\n'
        data = tarred(f"{name}-{version}", {"Cargo.toml": manifest, "src/lib.rs": code})
        entry = {"name": name, "vers": version, "deps": [], "features": {}, "cksum": hashlib.sha256(data).hexdigest()}
        self._pages["/cargo/config.json"] = json.dumps({"dl": f"{self.url}/crates"})
        self._pages[f"/crates/{name}/{version}/download"] = data
        self._append(f"/cargo/{name[:2]}/{name[2:4]}/{name}", json.dumps(entry) + "\n")

    def module(self, path, version, code):
        files, prefix = {"go.mod": f"module {path}\n\ngo 1.21\n", "code.go": code}, f"/go/{path}/@v/"
        self._append(f"{prefix}list", f"{version}\n")
        self._pages[f"{prefix}{version}.info"] = json.dumps({"Version": version})
        self._pages[f"{prefix}{version}.mod"] = files["go.mod"]
        self._pages[f"{prefix}{version}.zip"] = zipped({f"{path}@{version}/{name}": files[name] for name in files})

    def _link(self, name, file, data):
        self._pages[f"/files/{file}"] = data
        address = f"{self.url}/files/{file}#sha256={hashlib.sha256(data).hexdigest()}"
        self._append(f"/simple/{name}", f'<a href="{address}">{file}</a>\n')

    def _append(self, path, text):
        self._pages[path] = self._pages.get(path, "") + text

    def _answer(self, request):
        self.asked.append(request.path)
        origin = self._twin or self
        page = origin._pages.get(request.path.rstrip("/"))
        if page is None:
            return Response(404, {})
        if isinstance(page, bytes):
            return Response(200, page, {"Content-Type": "application/octet-stream"})
        kind = "text/html" if request.path.startswith("/simple") else "application/json"
        return Response(200, page.replace(origin.url, self.url).encode(), {"Content-Type": kind})
