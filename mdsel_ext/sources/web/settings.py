"""Making an HTTP client from the environment's proxy and certificate settings, and naming a setting that is wrong.

A proxy's URL may have a password, so no message shows the value of a variable.
"""

import os
import ssl
from urllib.parse import urlsplit
from urllib.request import getproxies_environment, proxy_bypass

import httpx

from mdsel_ext._version import __version__
from mdsel_ext.errors import MdselError
from mdsel_ext.files import file_error
from mdsel_ext.sources.web.address import WebAddress

AGENT = "mdsel"  # The name that a site's robots.txt can use for this program.
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR")  # httpx uses the first of these that is set.


def new_http_client(address: WebAddress, seconds: int) -> httpx.Client:
    """Return a client for a site, or raise FETCH_FAILED with the name of the variable that prevents it."""
    try:
        certificates = httpx.create_ssl_context()
    except OSError as error:
        log_file = os.environ.get("SSLKEYLOGFILE")
        name = "SSLKEYLOGFILE" if log_file and error.filename == log_file else _certificate_variable()
        cause = "it has no certificates in PEM format" if isinstance(error, ssl.SSLError) else error.strerror
        raise _bad_setting(address, name or "SSL_CERT_FILE", f"names a file that cannot be used ({cause})") from None
    headers = {"User-Agent": f"{AGENT}/{__version__}", "Accept-Encoding": "gzip"}
    try:
        return httpx.Client(headers=headers, timeout=seconds, auth=address.login, verify=certificates)
    except (ValueError, ImportError, httpx.InvalidURL):
        raise _bad_setting(address, *_bad_proxy_variable(certificates)) from None


def _bad_proxy_variable(certificates: ssl.SSLContext) -> tuple[str, str]:
    """Return the name of the proxy variable that httpx cannot use, and what is wrong with it."""
    for scheme, url in getproxies_environment().items():
        try:
            if scheme in ("http", "https", "all"):
                httpx.HTTPTransport(certificates, proxy=url if "://" in url else f"http://{url}").close()
        except ImportError:
            return _proxy_variable(scheme), "names a SOCKS proxy, which needs the package socksio"
        except (ValueError, httpx.InvalidURL):
            return _proxy_variable(scheme), "is not the URL of a proxy, such as http://HOST:PORT"
    return _proxy_variable("no"), "is not a list of host names with commas between them"


def _proxy_variable(scheme: str) -> str:
    """Return the name of the variable that sets the proxy for a scheme. The name in lower case has priority."""
    name = f"{scheme}_proxy"
    return name if os.environ.get(name) else name.upper()


def _certificate_variable() -> str | None:
    return next(filter(os.environ.get, _CERTIFICATE_VARIABLES), None)


def _bad_setting(address: WebAddress, variable: str, problem: str) -> MdselError:
    return file_error("FETCH_FAILED", address.url, f"the variable ${variable} {problem}. Correct it, or unset it.")


def connection_advice(origin: str, cause: str = "") -> str:
    """Return what to check after a connection failed for some cause. It names the variable that may be wrong."""
    if "CERTIFICATE_VERIFY_FAILED" in cause:
        if variable := _certificate_variable():
            return f"Check that ${variable} has the certificate of the authority that signed the server's."
        return "If a private authority signed the server's certificate, set $SSL_CERT_FILE to that authority's."
    parts, proxies = urlsplit(origin), getproxies_environment()
    scheme = next((scheme for scheme in (parts.scheme, "all") if scheme in proxies), None)
    if scheme and not proxy_bypass(parts.netloc):
        return f"Check the proxy that ${_proxy_variable(scheme)} names, or add the host to $NO_PROXY."
    return "Check the URL and the connection."
