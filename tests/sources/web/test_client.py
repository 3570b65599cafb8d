"""Being a polite client, and keeping passwords secret."""

import base64
import os
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from email.utils import formatdate
from itertools import pairwise
from pathlib import Path

import pytest

import mdsel_ext
from mdsel_ext.passwords import without_passwords
from mdsel_ext.sources.cache import connect
from tests.web_host import html_page


@pytest.fixture
def host(web_host):
    host = web_host()
    host.deploy_pages(20)
    return host


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    path = tmp_path_factory.mktemp("tls") / "host.pem"
    command = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*command.split(), "-keyout", path, "-out", path], check=True, capture_output=True)
    return str(path)


@pytest.fixture
def no_settings(monkeypatch):
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name.startswith("SSL_CERT"):
            monkeypatch.delenv(name)


def page_count(ran):
    return len(ran.data["documents"])


def test_a_few_pages_are_fetched_at_a_time(host, mdsel):
    host.delay = 0.05
    assert page_count(mdsel("index", host.url)) == 21 and 2 <= host.most_running <= 6


@pytest.mark.parametrize("has_sitemap", [True, False])
def test_robots_txt_is_honoured(host, mdsel, has_sitemap):
    rules = (
        "\ufeffUser-agent: other\r\nDisallow: /\r\n\r\nUser-agent: mdsel\r\nDisallow: /*/p1\r\nAllow: /site/p10/\r\n"
    )
    host.deploy({"../robots.txt": rules, "": html_page("Home", links=[f"p{number}/" for number in range(20)])})
    host.answers |= {"/site/p2/": (302, {"Location": "../p1/"}, b"")} | (
        {} if has_sitemap else {"/site/sitemap.xml": (404, {}, b"")}
    )
    assert "robots.txt does not allow" in mdsel("select", "p1::document", host.url).json["errors"][0]["message"]
    ran = mdsel("index", host.url)
    assert (ran.status, page_count(ran)) == (0, 10) and "does not allow reading 10 of its pages" in ran.out
    assert [path for path in host.take_pages() if path.startswith("p1")] == ["p10/"]


def test_a_site_that_forbids_robots_is_read_only_from_its_markdown(host, mdsel):
    host.deploy({"../robots.txt": "User-agent: *\nDisallow: /\n"})
    ran = mdsel("index", host.url)
    assert (ran.status, host.take_pages()) == (1, []) and "robots.txt" in ran.out
    host.deploy({"llms.txt": "- [A](a.md)\n- [P](p1/)\n", "a.md": "# A"})
    assert page_count(mdsel("index", host.url)) == 1 and host.take_pages() == ["a.md"]


@pytest.mark.parametrize("status", [401, 403])
def test_a_robots_txt_that_is_not_public_forbids_nothing(host, mdsel, status):
    host.answers["/robots.txt"] = (status, {}, b"")
    assert page_count(mdsel("index", host.url)) == 21


def test_no_html_is_read_while_robots_txt_fails(host, mdsel):
    host.answers["/robots.txt"] = (500, {}, b"")
    assert mdsel("index", host.url).codes == ["FETCH_FAILED"] and host.take_pages() == []


@pytest.mark.parametrize(
    "answer", [(200, {}, "User-agent: *\nCrawl-delay: 0.3\n"), (404, {"X-RTD-Project": "kiln"}, "")]
)
def test_a_host_may_ask_for_time_between_requests(web_host, mdsel, answer):
    host = web_host({"/robots.txt": answer})
    host.deploy_pages(4)
    assert page_count(mdsel("index", host.url)) == 5
    assert host.starts[-1] - host.starts[host.requests.index("/robots.txt")] >= 6 * 0.25


@pytest.mark.parametrize(("status", "as_date"), [(429, False), (503, True)])
def test_retry_after_pauses_every_request(host, mdsel, status, as_date):
    refused = []

    def busy_once(request):
        refused.append(time.monotonic())
        wait = formatdate(time.time() + 2, usegmt=True) if as_date else "1"
        return (status, {"Retry-After": wait}, b"") if len(refused) == 1 else ()

    host.answers["/site/p0/"], host.delay = busy_once, 0.05
    ran = mdsel("index", host.url)
    assert (ran.status, page_count(ran)) == (0, 21) and refused[1] - refused[0] >= 1
    # Other pages are requested after the pause too, although they could have been fetched during it.
    assert sum(start >= refused[0] + 1 for start in host.starts) > 1


def test_a_long_retry_after_is_not_waited_for(host, mdsel):
    host.answers["*"] = (429, {"Retry-After": "3600"}, b"")
    assert "in 3600 s" in mdsel("index", host.url).out and len(host.requests) == 1


def test_without_retry_after_the_pauses_grow(host, mdsel):
    host.answers["*"] = (503, {}, b"")
    assert mdsel("index", host.url).codes == ["FETCH_FAILED"]
    pauses = [later - earlier for earlier, later in pairwise(host.starts)]
    assert all(pause >= least for pause, least in zip(pauses, (0.25, 0.5, 1), strict=True))


@pytest.mark.parametrize("answer", [None, (503, {}, b"")])
def test_a_host_that_dies_is_given_up_once(web_host, mdsel, monkeypatch, answer):
    monkeypatch.setenv("MDSEL_TIMEOUT", "1")
    host = web_host({f"/site/p{number}/": answer for number in range(200)})
    host.deploy_pages(200)
    ran = mdsel("index", host.url)
    assert ran.status == 4 and len(ran.codes) <= 6 and len(set(host.take_pages())) < 15


@pytest.mark.parametrize("answer", [(500, {}, b""), (302, {"Location": "http://[bad"}, b"")])
def test_a_few_pages_that_fail_do_not_stop_the_others(host, mdsel, answer):
    host.answers |= {f"/site/p{number}/": answer for number in range(3, 8)}
    ran = mdsel("index", host.url)
    assert page_count(ran) == 16
    assert [error["file"] for error in ran.json["errors"]] == [f"{host.url}p{number}/" for number in range(3, 8)]


def test_sources_on_one_origin_share_the_limit(host):
    host.delay = 0.05
    sites = [mdsel_ext.load(host.url, cache=False) for _ in range(3)]
    with ThreadPoolExecutor() as threads:
        assert list(threads.map(len, sites)) == [21] * 3 and host.most_running <= 6


def test_a_long_crawl_delay_is_refused(host, mdsel):
    host.deploy({"../robots.txt": "User-agent: *\nCrawl-delay: 3600\n"})
    assert "3600 s between requests" in mdsel("select", "p1::block", host.url).out and host.take_pages() == []


def test_an_upgrade_to_https_is_followed(web_host, certificate, no_settings, monkeypatch, mdsel):
    secure = web_host(certificate=certificate)
    plain = web_host({"*": lambda request: (301, {"Location": secure.origin + request.path}, b"")})
    plain.deploy_pages(2)  # The sitemap has the plain URLs.
    assert "set $SSL_CERT_FILE" in mdsel("index", plain.url).out
    monkeypatch.setenv("SSL_CERT_FILE", certificate)
    plain.requests.clear()
    assert [document.url for document in mdsel_ext.load(plain.url).values()][1] == f"{secure.url}p0/"
    assert len(plain.requests) == 1
    secure.answers["*"] = (302, {"Location": f"{plain.url}mdsel.json"}, b"")
    assert "another origin" in mdsel("index", secure.url).out and len(plain.requests) == 1


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("HTTPS_PROXY", "ftp://me:sesame@127.0.0.1"),
        ("http_proxy", "http://me:sesame@127.0.0.1:port"),
        ("HTTP_PROXY", "http://me:sesame@127.0.0.1:{port}"),
        ("ALL_PROXY", "socks4://127.0.0.1:{port}"),
        ("NO_PROXY", "http://127.0.0.1:port"),
        ("SSL_CERT_FILE", "missing.pem"),
        ("SSL_CERT_FILE", "site/index.html"),
        ("SSLKEYLOGFILE", "missing/keys.log"),
    ],
)
def test_a_bad_setting_is_named(host, no_settings, monkeypatch, mdsel, unused_port, variable, value):
    monkeypatch.setenv(variable, value.format(port=unused_port))
    ran = mdsel("index", host.url)
    assert ran.codes == ["FETCH_FAILED"] and f"${variable}" in ran.out and "sesame" not in ran.out


def test_a_password_is_sent_but_never_shown_or_stored(host, mdsel, write):
    login = "Basic " + base64.b64encode(b"me:se/same").decode()
    host.answers["*"] = lambda request: () if request.headers["Authorization"] == login else (401, {}, b"")
    url = host.url.replace("://", "://me:se%2Fsame@")
    write({"a.md": "# A", "list.txt": f"{url}p1/\n{url}gone/\n"})
    chunks = mdsel("chunks", url)
    assert "Cone six." in chunks.out
    others = [
        ("search", "cone", f"kiln={url}", url, "a.md"),
        ("select", f"{url}p1/#p1", "-s", f"{url}gone/", "-s", f"{url}p1/#p1/[", url),
        ("check", "--selectors", "list.txt", url),
        ("links", url),
        ("select", f"kiln={url}", "a.md"),
        ("index", f"{url}gone/"),
        ("index", url.replace("%2F", "/")),
        ("index", url.replace("%2F", "#")),
        ("index", url.replace("http", "htp")),
        ("index", f"bad:name={url}"),
        ("diff", "a.md", "a.md", url),
        ("diff", "--git", "HEAD", url),
        ("edit", "p1::block", url, "--delete"),
        ("export", url, "--out", "out"),
        (url,),
    ]
    for ran in (chunks, *(mdsel(*arguments) for arguments in others)):
        assert (ran.out or ran.err) and "same" not in (ran.out + ran.err).replace(" same ", "")
    assert "same" not in repr(mdsel_ext.load(url)) + repr(mdsel_ext.load(f"a={url}", "a.md"))
    folder = Path(os.environ["MDSEL_CACHE_DIR"])
    records = connect(str(folder / "records.sqlite"), "").execute("SELECT record FROM records").fetchall()
    stored = [*(zlib.decompress(record) for (record,) in records), *map(Path.read_bytes, folder.iterdir())]
    assert len(records) > 20 and not any(
        secret in data for data in stored for secret in (b"same@", b"/same", login.encode())
    )
    # What was read with a login is not shown without it, or with a wrong one.
    assert "USER:PASSWORD@" in mdsel("select", "p1::block", host.url).out
    assert "Check the user name" in mdsel("select", "p1::block", url.replace("same", "x")).out


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("see https://me:p@ss@host/a and http://token@h", "see https://host/a and http://h"),
        ("https://me:se/same@host/a", "https://host/a"),
        ("https://host:8000/pkg@1/ me@example.org", "https://host:8000/pkg@1/ me@example.org"),
        ("http://[::1]:80/a@b", "http://[::1]:80/a@b"),
    ],
)
def test_only_logins_are_removed_from_a_text(text, expected):
    assert without_passwords(text) == expected


def test_a_slow_first_reading_shows_its_progress(host, shell):
    host.delay = 1.1
    ran = shell(f"mdsel index {host.url}")
    assert page_count(ran) == 21 and f"Reading {host.url}" in ran.err and "/21" in ran.err
