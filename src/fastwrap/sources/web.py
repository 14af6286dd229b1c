"""The live web: politely, and only where the user has said."""

import ipaddress
import re
import socket
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from typing import NamedTuple

import httpx
from ada_url import URL
from protego import Protego

from fastwrap.base.errors import PageError
from fastwrap.base.events import NOT_HTML, Capture, Event, Fault, Skipped
from fastwrap.base.headers import Headers
from fastwrap.base.limits import over_limit
from fastwrap.base.media import PAGE_TYPES, combined_type
from fastwrap.base.retrying import LONGEST_WAIT, RetryableError, may_pass, retried, retry_after
from fastwrap.base.version import AGENT
from fastwrap.sources.archives import REDIRECTS
from fastwrap.sources.bodies import Body, decode_body
from fastwrap.sources.http_client import MOST_REDIRECTS, new_transport
from fastwrap.sources.locations import unsigned, without_secrets
from fastwrap.sources.selection import Selection

_AGENT = "fastwrap"
_PAUSES = (1, 2, 4)
_LONGEST_RESPONSE_SECONDS = 120
_STALL_SECONDS = 30
_ROBOTS_BYTES = 512 << 10
_AGENT_LINE = re.compile(r"(?im)(?<![^\r\n])([ \t]*user[- ]?agent[ \t]*:?[ \t]*)([^\r\n#]*)")
_NAT64 = ipaddress.ip_network("64:ff9b::/96")

OTHER_HOST = Skipped("link to another host (see --host)")


class _RefusedError(Exception):
    def __init__(self, outcome: Skipped | str):
        self.outcome = outcome  # a text is a fault


class _Response(NamedTuple):
    status: int
    headers: httpx.Headers
    body: bytes


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address)
    if isinstance(ip, ipaddress.IPv6Address):
        ip = ip.ipv4_mapped or ip.sixtofour or (ipaddress.IPv4Address(int(ip) & 0xFFFFFFFF) if ip in _NAT64 else ip)
    return ip.is_global and not ip.is_multicast


def _by_whole_token(line: re.Match[str]) -> str:
    """RFC 9309 compares whole product tokens, where protego would take a group for `fast` as fastwrap's."""
    tokens = re.findall(r"\*|[a-z_-]+", line[2].lower())
    return line[1] + (tokens[0] if tokens and tokens[0] in (_AGENT, "*") else "another")


def _public_form(url: URL) -> str:
    return f"{url.protocol}//{url.host}{url.pathname}{url.search}"


class _Site:
    """One scheme, host and port. Its name is looked up once, so the address that was judged is the one that is used."""

    def __init__(self, url: URL, may_be_private: bool, delay: float):
        self.delay = delay
        self.robots: Protego | None = None
        self._free_at = 0.0
        self._name = url.hostname.strip("[]")
        try:
            found = socket.getaddrinfo(self._name, None, type=socket.SOCK_STREAM)
        except (OSError, UnicodeError):
            raise _RefusedError(f"the host {self._name} cannot be found") from None
        self._addresses = list(dict.fromkeys(str(each[4][0]) for each in found))
        if not may_be_private and not all(map(is_public, self._addresses)):
            raise _RefusedError(Skipped("link to a private address"))
        headers = {"User-Agent": AGENT, "Accept-Encoding": "gzip, br, zstd", "Host": url.host}
        transport = new_transport(is_secure=url.protocol == "https:")
        self.client = httpx.Client(headers=headers, timeout=_STALL_SECONDS, trust_env=False, transport=transport)

    def slow_to(self, delay: float) -> None:
        self._free_at += max(0.0, delay - self.delay)
        self.delay = max(self.delay, delay)

    def _exchange(self, url: URL, most_bytes: int, wants: Callable[[str | None], bool]) -> _Response:
        pinned = httpx.URL(url.href).copy_with(host=self._addresses[0])
        deadline, body = time.monotonic() + _LONGEST_RESPONSE_SECONDS, bytearray()
        with self.client.stream("GET", pinned, extensions={"sni_hostname": self._name}) as response:
            if wants(combined_type(response.headers.get_list("content-type"))):
                for data in response.iter_raw():
                    body += data
                    if len(body) > most_bytes:
                        break
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("the response took too long")
            return _Response(response.status_code, response.headers, bytes(body))

    def _hold_off(self, seconds: float) -> None:
        self._free_at = time.monotonic() + max(self.delay, seconds)

    def _attempt(self, url: URL, most_bytes: int, wants: Callable[[str | None], bool]) -> _Response:
        time.sleep(max(0.0, self._free_at - time.monotonic()))
        try:
            response = self._exchange(url, most_bytes, wants)
        except httpx.InvalidURL:
            raise _RefusedError(Skipped("link that is no URL")) from None
        except httpx.HTTPError as error:
            self._addresses.append(self._addresses.pop(0))
            raise RetryableError(f"the request failed: {error or type(error).__name__}") from None
        self._hold_off(0)
        if not may_pass(response.status):
            return response
        problem, asked = f"the server answered {response.status}", retry_after(response.headers.get("retry-after"))
        if asked is not None and asked > LONGEST_WAIT:
            self.delay = float("inf")
            raise _RefusedError(f"{problem}, and asks for a wait of {asked:,.0f} seconds")
        raise RetryableError(problem, asked)

    def request(self, url: URL, most_bytes: int, wants: Callable[[str | None], bool]) -> _Response:
        try:
            return retried(lambda: self._attempt(url, most_bytes, wants), _PAUSES, self._hold_off)
        except RetryableError as failure:
            self._hold_off(failure.wait or 0)
            raise _RefusedError(str(failure)) from None


class Web:
    def __init__(self, selection: Selection, recall: Callable[[str], object] = str):
        """`recall` gives the page at an address if it is already known."""
        self._recall = recall
        self._selection, self._rules = selection, selection.web
        self._named = {host.lower() for host in self._rules.hosts}  # these alone may be at private addresses
        self._allowed = set(self._named)
        self._sites: dict[str, _Site] = {}
        self._fetched = 0

    def start_at(self, urls: Iterable[str], *, named_by_user: bool) -> None:
        """Allow these hosts. One that only an archive names must be public."""
        for url in filter(URL.can_parse, urls):
            self._allowed.add(URL(url).hostname)
            if named_by_user:
                self._named.add(URL(url).host)

    def _site(self, url: URL, *, any_host: bool = False) -> _Site:
        if url.protocol not in ("http:", "https:"):
            raise _RefusedError(Skipped("link that is not http"))
        if not any_host and self._allowed.isdisjoint((url.hostname, url.host, "*")):
            raise _RefusedError(OTHER_HOST)
        if url.origin not in self._sites:
            self._sites[url.origin] = _Site(url, url.host in self._named, self._rules.delay)
        if self._sites[url.origin].delay > LONGEST_WAIT:
            raise _RefusedError(f"the site asks for a wait of over {LONGEST_WAIT} seconds between requests")
        return self._sites[url.origin]

    def _read_robots(self, url: URL) -> str:
        """As RFC 9309 has it, a missing file allows everything, and one that cannot be reached nothing."""
        url = URL("/robots.txt", url.href)
        for _ in range(MOST_REDIRECTS):
            response = self._site(url, any_host=True).request(url, _ROBOTS_BYTES, lambda _: True)
            if response.status not in REDIRECTS or not URL.can_parse(response.headers.get("location", ""), url.href):
                return self._decoded(response).data.decode("utf-8-sig", "replace") if response.status < 300 else ""
            url = URL(response.headers.get("location", ""), url.href)
        return ""

    def _permitted_site(self, url: URL) -> _Site:
        site = self._site(url)
        if site.robots is None:
            try:
                site.robots = Protego.parse(_AGENT_LINE.sub(_by_whole_token, self._read_robots(url)))
            except _RefusedError as refusal:
                why = refusal.outcome if isinstance(refusal.outcome, str) else f"it is a {refusal.outcome.reason}"
                raise _RefusedError(f"the site's robots.txt cannot be read: {why}") from None
            site.slow_to(site.robots.crawl_delay(_AGENT) or 0)
        if not site.robots.can_fetch(url.href, _AGENT):
            raise _RefusedError(Skipped("link that robots.txt disallows"))
        return self._site(url)

    def _decoded(self, response: _Response) -> Body:
        declared = re.search(r"(?i)br|deflate", response.headers.get("content-encoding", "")) is not None
        return decode_body(Body(response.body, True), False, declared, self._selection.page_bytes)

    def _follow(self, url: URL, selection: Selection) -> Capture | Skipped:
        for _ in range(MOST_REDIRECTS):
            response = self._permitted_site(url).request(url, selection.page_bytes, selection.may_want)
            if response.status not in REDIRECTS or "location" not in response.headers:
                break
            if not URL.can_parse(response.headers["location"], url.href):
                raise _RefusedError("it redirects to something that is no URL")
            url = URL(response.headers["location"], url.href)
            if isinstance(known := self._recall(_public_form(url)), Capture):
                return known
        else:
            raise _RefusedError(f"it redirects more than {MOST_REDIRECTS} times")
        if response.status not in self._selection.statuses:
            if response.status in (401, 403):  # a ban must not pass for the end of a crawl
                raise _RefusedError(f"the server answered {response.status}")
            return Skipped(f"status {response.status}")
        content_type = combined_type(response.headers.get_list("content-type"))
        if not selection.may_want(content_type):
            return NOT_HTML
        if len(response.body) > selection.page_bytes:
            if not selection.wants(content_type, response.body):
                return NOT_HTML
            raise over_limit("page_bytes", self._selection.page_bytes)
        address, now = _public_form(url), datetime.now(UTC).replace(microsecond=0)
        body, is_complete = self._decoded(response)
        if not selection.wants(content_type, body):
            return NOT_HTML
        language = response.headers.get("content-language")
        content_type = selection.retyped(content_type)
        headers = Headers(http_head=b"".join(b"%s: %s\r\n" % field for field in response.headers.raw))
        return Capture(
            body, address, address, now, None, not is_complete, content_type, language=language, headers=headers
        )

    def get(self, link: str, *, is_input: bool = False) -> Event:
        """The user's own URLs are always fetched, and anything but a page there is a fault."""
        if not URL.can_parse(link):
            return Fault(without_secrets(link), None, "this is not a URL")
        url = URL(link)
        try:
            if is_input:
                self.start_at([link], named_by_user=True)
            elif self._fetched >= self._rules.max_pages and self._site(url):
                raise _RefusedError(
                    f"not fetched, as the crawl has its {self._rules.max_pages:,} pages; raise --max-pages"
                )
            selection = self._selection._replace(types=frozenset(PAGE_TYPES)) if is_input else self._selection
            outcome: Capture | Skipped | str = self._follow(url, selection)
            self._fetched += 1
        except _RefusedError as refusal:
            outcome = refusal.outcome
        except PageError as error:
            outcome = str(error)
        if is_input and isinstance(outcome, Skipped):
            hint = "; a URL is read as a file only if it ends like an archive or a table" if outcome == NOT_HTML else ""
            outcome = f"there is no page to read: {outcome.reason}{hint}"
        if is_input and isinstance(outcome, Capture):
            shown = unsigned(outcome.source, self._selection.base)
            return outcome._replace(source=shown, url=shown)
        if isinstance(outcome, str):
            return Fault(unsigned(_public_form(url), self._selection.base), None, outcome)
        return outcome

    def close(self) -> None:
        for site in self._sites.values():
            site.client.close()
