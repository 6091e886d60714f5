"""Job logs and pasted images, which GitHub serves from signed links that must get no token."""

import html
import re
from collections.abc import Iterator
from contextlib import suppress
from http.client import HTTPException
from typing import Any
from urllib.parse import urlsplit

from fixwright.github.api import Api, ApiError
from fixwright.values.picture import Picture
from fixwright.values.request import Job

LARGEST_IMAGE = 3_700_000  # the Messages API takes 5 MB of base64
_SIGNATURES = {b"\x89PNG\r\n": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif", b"RIFF": "image/webp"}
_ATTACHMENT = re.compile(r"/(?:user-attachments/assets|[\w.-]+/[\w.-]+/assets|storage/user)(?:/[\w-][\w.-]*)+")
_STORAGE = r".+\.githubusercontent\.com|github-production-user-asset-\w+\.s3\.amazonaws\.com"
_IMAGE_HOSTS = ("https://user-images.githubusercontent.com/", "https://private-user-images.githubusercontent.com/")


def _stream(url: str, token: str = "", hosts: str = ".*") -> Iterator[bytes]:
    """`hosts` matches those that a redirect may lead to."""
    from urllib.request import HTTPRedirectHandler, Request, build_opener

    class Redirects(HTTPRedirectHandler):
        def redirect_request(self, *arguments: Any) -> Request | None:
            allowed = re.fullmatch(hosts, urlsplit(arguments[-1]).hostname or "")
            return super().redirect_request(*arguments) if allowed else None

    request = Request(url, headers={"User-Agent": "fixwright"})
    if token:
        request.add_unredirected_header("Authorization", f"Bearer {token}")
    with build_opener(Redirects).open(request, timeout=30) as answer:
        while chunk := answer.read(1 << 20):
            yield chunk


def job_log(api: Api, job: int) -> Iterator[bytes]:
    """As much of the log as can be had: nothing, if it has expired."""
    with suppress(ApiError, OSError, HTTPException):
        link = api.exchange("GET", f"/actions/jobs/{job}/logs")[0].get("location", "")
        if link.startswith(("https://", "http://")):
            yield from _stream(link)


def picture(api: Api, job: Job, url: str, holder: str) -> Picture | None:
    """An image that GitHub itself hosts. `holder` is the API path of the text that shows it."""
    attached = url.startswith(f"{job.server_url}/") and _ATTACHMENT.fullmatch(url.removeprefix(job.server_url))
    if not attached and not (job.server_url == "https://github.com" and url.startswith(_IMAGE_HOSTS)):
        return None
    with suppress(ApiError, OSError, HTTPException, ValueError):
        if attached and job.payload["repository"].get("private") and (signed := _signed(api, url, holder)):
            url, attached = signed, None
        data = b""
        hosts = rf"(?:.+\.)?{re.escape(urlsplit(job.server_url).hostname or '')}|{_STORAGE}"
        for chunk in _stream(url, api.token if attached else "", hosts):
            data += chunk
            if len(data) > LARGEST_IMAGE:
                return None
        return next((Picture(kind, data) for start, kind in _SIGNATURES.items() if data.startswith(start)), None)
    return None


def _signed(api: Api, url: str, holder: str) -> str | None:
    """A private repository's attachment is readable through the link in GitHub's own rendering of the text."""
    page = api.exchange("GET", holder, accept="application/vnd.github.html+json")[1].get("body_html") or ""
    name = urlsplit(url).path.rpartition("/")[2]
    links = map(html.unescape, re.findall(r'<img[^>]* src="([^"]+)"', page))
    return next((link for link in links if link.startswith(_IMAGE_HOSTS) and name in link), None)
