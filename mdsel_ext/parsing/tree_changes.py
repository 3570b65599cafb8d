"""Watch what the treeprocessors of unknown extensions do to the blocks that the parser made."""

from collections.abc import Callable, Container, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from xml.etree.ElementTree import Element

from markdown import Markdown

from mdsel_ext import upstream
from mdsel_ext.site.extensions import is_known_processor
from mdsel_ext.text.html import URL_ATTRIBUTES
from mdsel_ext.text.words import squeezed

_Run = Callable[[Element], Element | None]


class TreeChanges:
    """The elements that unknown treeprocessors `added` or `removed`, and those whose text or URLs they `changed`.

    Set `parsed` to the elements that the block parser makes. Only those count as changed or removed.
    """

    def __init__(self) -> None:
        self.parsed: Container[Element] = ()
        self.added, self.removed, self.changed = set[Element](), set[Element](), set[Element]()

    @contextmanager
    def watching(self, md: Markdown) -> Iterator[None]:
        """Watch an instance's treeprocessors inside the `with` block."""
        with ExitStack() as stack:
            for processor in md.treeprocessors:
                if not is_known_processor(processor):
                    stack.enter_context(upstream.replacing_run(processor, partial(self._run, processor.run)))
            yield

    def _run(self, run: _Run, root: Element) -> Element | None:
        before, elements = self._contents(root), set(root.iter())
        result = run(root)
        root = root if result is None else result
        after = self._contents(root)
        self.added.update(element for element in root.iter() if element not in elements)
        self.removed.update(before.keys() - after.keys())
        self.changed.update(element for element, content in after.items() if before.get(element, content) != content)
        return result

    def _contents(self, root: Element) -> dict[Element, str]:
        """Return the text and the URLs of each parsed element, without those of the parsed elements inside it."""
        pieces: dict[Element, list[str]] = {}
        waiting: list[tuple[Element | str, list[str]]] = [(root, [])]
        while waiting:
            item, own = waiting.pop()
            if isinstance(item, str):
                own.append(item)
                continue
            own = pieces.setdefault(item, []) if item in self.parsed else own
            own += (value or "" for name, value in item.items() if name in URL_ATTRIBUTES)
            own.append(item.text or "")
            waiting += ((piece, own) for child in reversed(item) for piece in (child.tail or "", child))
        return {element: squeezed("".join(own)) for element, own in pieces.items()}
