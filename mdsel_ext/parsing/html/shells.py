"""Recognise pages whose content is not in their HTML: the empty shells of applications, and encrypted pages."""

from mdsel_ext.errors import MdselError
from mdsel_ext.parsing.html.content import PageContent
from mdsel_ext.parsing.html.tree import Element, plain_text, raw_text

# The ids of the elements that frameworks fill, which may show a word such as "Loading" until then.
_MOUNT_IDS = frozenset({"app", "root", "__next", "__nuxt", "___gatsby", "__docusaurus", "swagger-ui", "redoc"})
_MOUNT_TAGS = frozenset({"app-root", "redoc", "rapi-doc", "elements-api"})
_PLACEHOLDER_CHARACTERS = 100


def refuse_encrypted(content: Element) -> None:
    """Raise NEEDS_JAVASCRIPT if mkdocs-encryptcontent has replaced the content with a password form."""
    if any(element.get("id") == "mkdocs-encrypted-content" for element in content.iter("div")):
        problem = "the page is encrypted, and only JavaScript in a browser can decrypt it with its password."
        raise MdselError("NEEDS_JAVASCRIPT", f"{problem} Read the site's Markdown sources instead.")


def script_hints(root: Element) -> tuple[bool, bool]:
    """Return whether the page has scripts, and whether they or a `<noscript>` say that they make the content."""
    scripts = [script for script in root.iter("script") if "json" not in script.get("type", "")]
    is_docsify = any("docsify" in script.get("src", "") or "$docsify" in (script.text or "") for script in scripts)
    has_notice = any("javascript" in raw_text(notice).lower() for notice in root.iter("noscript"))
    return bool(scripts), is_docsify or has_notice


def refuse_shell(content: PageContent, hints: tuple[bool, bool]) -> None:
    """Raise NEEDS_JAVASCRIPT if the content, without its furniture, is only a place for scripts to fill."""
    has_scripts, is_declared = hints
    element = content.element
    if content.is_mkdocs or not has_scripts or next(element.iter("h1", "h2", "pre", "table"), None) is not None:
        return
    text = plain_text(element)
    if len(text) > _PLACEHOLDER_CHARACTERS:
        return
    elements = [*element.iterancestors(), *element.iter()]
    has_mount = any(inner.get("id") in _MOUNT_IDS or inner.tag in _MOUNT_TAGS for inner in elements)
    is_blank = not text and element.find(".//img") is None
    has_empty_slot = is_blank and content.is_whole_body and any(div.get("id") for div in element.iter("div"))
    if is_declared or has_mount or has_empty_slot:
        raise MdselError(
            "NEEDS_JAVASCRIPT",
            "the page has no content until a browser runs its JavaScript, which mdsel does not do. "
            "Read the site's Markdown files or its llms.txt instead, or a clone of its repository.",
        )
