import pytest


@pytest.fixture
def sent(monkeypatch):
    """All that screens write to their terminals, apart from Textual's own painting."""
    written = []
    monkeypatch.setattr("backline_ui.textual.terminal.write", lambda _, data: written.append(data))
    monkeypatch.setattr("textual.app.App.bell", lambda _: written.append("\a"))
    return written
