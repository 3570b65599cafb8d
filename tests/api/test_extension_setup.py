import pytest
from markdown import Markdown
from markdown.extensions import Extension

import mdsel_ext


class FailsToReset(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        md.registerExtension(self)

    def reset(self) -> None:
        raise ValueError("no state")


def test_an_extension_that_fails_to_reset_is_a_config_error() -> None:
    with pytest.raises(mdsel_ext.MdselError, match="no state") as raised:
        mdsel_ext.parse("# Title", extensions=[FailsToReset()])
    assert raised.value.code == "BAD_CONFIG"
