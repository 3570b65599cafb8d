"""Adding options to a plugin in the text of a YAML config, in the style of the text around them."""

from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from mdsel_ext.editing.refactor.config_text import dash_before, end_of, quoted_like
from mdsel_ext.editing.urls.brackets import appended_in_brackets
from mdsel_ext.excerpts.relink import Edit
from mdsel_ext.site.plugins import traits_of

_STANDARD_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.SafeLoader):
    """A loader that leaves an alias where it is written, as a scalar with a tag of its own."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if not self.check_event(yaml.AliasEvent):
            return super().compose_node(parent, index)
        event = self.get_event()  # type: ignore[no-untyped-call]
        return yaml.ScalarNode("*", f"*{event.anchor}", event.start_mark, event.end_mark)


class YamlPlugins:
    """The setting `plugins` of one YAML file."""

    def __init__(self, text: str) -> None:
        self._text, self._root = text, next(yaml.compose_all(text, _Loader), None)
        self._key, self._node = _pair(self._root, "plugins")
        nested = (value for _, value in _pairs(self._root) if _pairs(value) and not value.flow_style)
        self._step = " " * next((value.value[0][0].start_mark.column for value in nested), 2)

    @property
    def is_mapping(self) -> bool:
        return isinstance(self._node, yaml.MappingNode)

    @property
    def replaces_inherited(self) -> bool:
        return self._node is not None and not self.is_mapping

    def lists(self, plugin: str) -> bool:
        return any(_instances(self._node, plugin))

    def with_options(self, plugin: str, options: Mapping[str, Any], inherits_mapping: bool) -> Edit | None:
        """Add options to a plugin, and the plugin if necessary. Return None if a tag or an alias is in the way."""
        if not _pairs(self._root):
            return None
        if instances := list(_instances(self._node, plugin)):
            parent, key, value, _ = max(reversed(instances), key=lambda instance: instance[3])
            if value is not None:
                return self._merged(parent, key, value, options)
            start, end = key.start_mark.index, key.end_mark.index  # The item is only the plugin's name.
            if parent.flow_style:
                return start, end, _flow({plugin: options})
            return self._with_lines((end, end), ":", options, " " * key.start_mark.column + self._step)
        item: Any = {plugin: options}
        if isinstance(self._node, yaml.SequenceNode):
            item = [item]
        elif not (self.is_mapping or (inherits_mapping and self._node is None)):
            item = ["search", item]  # A site has this plugin until it lists others.
        return self._merged(None, None, self._root, {"plugins": item})

    def _merged(self, parent: Any, key: Any, node: Any, data: Any) -> Edit | None:
        """Add the items or pairs of `data` to the node, which is the value of `key` in the mapping `parent`."""
        text, end = self._text, node.end_mark.index
        is_null = node.tag == f"{_STANDARD_TAG}null"
        if not is_null and (isinstance(node, yaml.ScalarNode) or not node.tag.startswith(_STANDARD_TAG)):
            return None
        if is_null or not node.value:
            span = key.end_mark.index, end
            if parent.flow_style:
                return *span, f": {_flow(data)}"
            return self._with_lines(span, ":", data, " " * key.start_mark.column + self._step)
        if isinstance(data, Mapping):
            if not isinstance(node, yaml.MappingNode):
                return None
            name, inner = next(iter(data.items()))
            inner_key, inner_node = _pair(node, name)
            if inner_key and not isinstance(inner, str):
                return self._merged(node, inner_key, inner_node, inner)
        first, last = node.value[-1] if isinstance(data, Mapping) else (node.value[-1],) * 2
        start, last_end = first.start_mark.index, end_of(text, last)
        if node.flow_style:
            return appended_in_brackets(text, (start, last_end), end - 1, _flow_items(data))
        start = start if isinstance(data, Mapping) else dash_before(text, start)
        return self._with_lines((last_end, last_end), "", data, " " * (start - text.rfind("\n", 0, start) - 1))

    def _with_lines(self, span: tuple[int, int], new: str, data: Any, indent: str) -> Edit:
        """Replace a span, keep the rest of its line, and write `data` in block style below that."""
        line_end = self._text.index("\n", span[1])
        lines = "".join(f"\n{indent}{line}" for line in self._block(data))
        return span[0], line_end, new + self._text[span[1] : line_end] + lines

    def _block(self, data: Any) -> Iterator[str]:
        if isinstance(data, Mapping):
            for key, value in data.items():
                is_nested = isinstance(value, Mapping | list)
                yield f"{_flow(key)}:" if is_nested else f"{_flow(key)}: {_flow(value)}"
                yield from (self._step + line for line in self._block(value)) if is_nested else ()
        elif isinstance(data, list):
            for item in data:
                yield from (("  " if number else "- ") + line for number, line in enumerate(self._block(item)))
        else:
            yield _flow(data)


def _pairs(node: Any) -> list[tuple[Any, Any]]:
    return node.value if isinstance(node, yaml.MappingNode) else []


def _pair(node: Any, name: str) -> tuple[Any, Any]:
    """Return the key and the value with this name in a mapping, or None for both. Of several, the last one counts."""
    return next(((key, value) for key, value in reversed(_pairs(node)) if key.value == name), (None, None))


def _instances(plugins: Any, plugin: str, may_run: bool = True) -> Iterator[tuple[Any, Any, Any, bool]]:
    """Yield the collection, the name and the options of each item for a plugin, and whether it may be enabled."""
    for item in plugins.value if isinstance(plugins, yaml.SequenceNode) else [plugins]:
        if isinstance(item, yaml.ScalarNode) and item.value == plugin:
            yield plugins, item, None, may_run
        for key, options in _pairs(item):
            _, enabled = _pair(options, "enabled")
            is_on = may_run and not (enabled and str(enabled.value).lower() in ("false", "no", "off"))
            if key.value == plugin:
                yield item, key, options, is_on
            elif traits_of(str(key.value).removeprefix("material/")).is_group:
                yield from _instances(_pair(options, "plugins")[1], plugin, is_on and enabled is not None)


def _flow(data: Any) -> str:
    if isinstance(data, Mapping | list):
        return ("[{}]" if isinstance(data, list) else "{{{}}}").format(", ".join(_flow_items(data)))
    return quoted_like("", data) if isinstance(data, str) else str(data).lower()


def _flow_items(data: Any) -> list[str]:
    if isinstance(data, Mapping):
        return [f"{_flow(key)}: {_flow(value)}" for key, value in data.items()]
    return list(map(_flow, data))
