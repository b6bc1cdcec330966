import pytest

from backline_engine.messages import LogLine
from backline_rules.text import plain, text_of
from backline_server.tables.chat import ChatEntry, merged

# Capitals are public.
LOG = [LogLine(text_of(it), 1, 0, None if it.isupper() else 0) for it in "aBcDE"]


@pytest.mark.parametrize(
    ("after", "written", "feed"),
    [
        ([0, 1, 1, 3], 3, "a0Bc11DE3"),
        ([2, 11, 20], 13, "a2Bc11DE20"),
        # An undo has taken the log back from 9 lines to 2.
        ([9, 2], 3, "aBcD92E"),
    ],
)
def test_chat_stands_just_before_the_next_public_line(after, written, feed):
    entries = merged(LOG, [ChatEntry(it, str(it)) for it in after], written)

    assert "".join(plain(it.text) if it in LOG else it.text for it in entries) == feed
