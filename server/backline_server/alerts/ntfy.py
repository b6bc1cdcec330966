"""Publishes a letter on the host's ntfy server."""

import aiohttp

from backline_server.alerts.errors import AddressRefused, SendFailed
from backline_server.alerts.letters import Letter
from backline_server.alerts.settings import NtfySettings


class NtfySender:
    def __init__(self, settings: NtfySettings) -> None:
        self.shown_as = self._url = settings.url
        self._headers = {"Authorization": f"Bearer {settings.token}"} if settings.token else {}

    async def send(self, to: str, letter: Letter) -> None:
        # As JSON to the server's root, so that nothing of a player's is in the URL or a header.
        body = {"topic": to, "title": letter.subject, "message": letter.text}
        async with aiohttp.request(
            "POST", self._url, json=body, headers=self._headers, allow_redirects=False
        ) as response:
            status = response.status
        if status in (400, 403):
            raise AddressRefused(f"the server refused the topic (HTTP {status})")
        if status == 401:
            raise SendFailed("the server refused the token (HTTP 401)")
        if status != 200:
            raise SendFailed(f"the server answered HTTP {status}")
