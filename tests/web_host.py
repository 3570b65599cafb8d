"""A web server on the loopback address, for the tests of URL sources."""

import functools
import http.server
import ssl
import threading
import time
from pathlib import Path


def html_page(title, body="", head="", links=()):
    """Return a page of a static site, with `links` in its navigation."""
    nav = "".join(f'<a href="{link}">Menu</a>' for link in links)
    return (
        f"<!doctype html><html><head><meta charset=utf-8><title>{title} - Kiln</title>{head}</head><body>"
        f'<nav>{nav}</nav><main><h1 id="{title.lower()}">{title}</h1>{body}</main></body></html>'
    )


def sitemap(base, *paths, date="2026-01-01"):
    urls = "".join(f"<url><loc>{base}{path}</loc><lastmod>{date}</lastmod></url>" for path in paths)
    return f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{urls}</urlset>'


class _Handler(http.server.SimpleHTTPRequestHandler):
    def do_GET(self):
        host = self.server.host
        with host.lock:
            host.requests.append(self.path)
            host.starts.append(time.monotonic())
            host.logins.append(self.headers["Authorization"])
            host.running += 1
            host.most_running = max(host.most_running, host.running)
        host.ended.wait(host.delay)
        answer = host.answers.get(self.path, host.answers.get("*", ()))
        answer = answer(self) if callable(answer) else answer
        with host.lock:
            host.running -= 1
        if answer is None:
            host.ended.wait()
        elif answer:
            status, headers, body = answer
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if isinstance(body, bytes) else body.encode())
        else:
            super().do_GET()

    def list_directory(self, path):
        self.send_error(404)

    def send_error(self, code, *_):
        missing = self.server.host.missing
        status, headers, body = missing or (code, {}, "")
        self.send_response(status)
        for header in headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(body.encode())

    def log_request(self, code="-", size="-"):
        if self.command == "GET":
            self.server.host.answered.append((self.path, int(code)))


class _Server(http.server.ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_):
        """Ignore a client that has hung up."""


class WebHost:
    """A server of one folder. The site is in its subfolder `site`, at `url`.

    `answers` overrides some paths, or all with "*". An answer is a status, headers and a body; or None to never answer;
    or () for the file; or a function of the request that returns one of those. `missing` is the answer for a file that
    does not exist.
    """

    def __init__(self, folder, answers=None, certificate=None):
        self.folder, self.answers, self.missing, self.delay = Path(folder), dict(answers or {}), None, 0
        self.requests, self.starts, self.logins, self.answered = [], [], [], []
        self.running = self.most_running = 0
        self.lock, self.ended = threading.Lock(), threading.Event()
        self._server = _Server(("127.0.0.1", 0), functools.partial(_Handler, directory=folder))
        self._server.host = self
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self._server.socket = context.wrap_socket(self._server.socket, server_side=True)
        self.origin = f"{'https' if certificate else 'http'}://127.0.0.1:{self._server.server_port}"
        self.url = f"{self.origin}/site/"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def deploy(self, files):
        """Write files into the site's folder. A name that ends in `/`, or is empty, means that folder's index.html."""
        for name, content in files.items():
            path = self.folder / "site" / (f"{name}index.html" if name.endswith("/") or not name else name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())

    def deploy_pages(self, count):
        """Write a top page, some more pages and a sitemap."""
        names = [f"p{number}/" for number in range(count)]
        self.deploy({name: html_page(name[:-1], "<p>Cone six.</p>") for name in names})
        self.deploy({"": html_page("Home"), "sitemap.xml": sitemap(self.url, "", *names)})

    def take_pages(self):
        """Return the pages that have been requested since the last call, by their paths in the site."""
        requests, self.requests = self.requests, []
        return sorted(path.removeprefix("/site/") for path in requests if path.endswith(("/", ".html", ".md")))

    def close(self):
        if not self.ended.is_set():
            self.ended.set()
            self._server.shutdown()
            self._server.server_close()
