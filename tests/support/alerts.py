"""A mail server and an ntfy server on loopback, and a hall that sends its alerts to them."""

import asyncio
import email
import email.policy
import re
from contextlib import asynccontextmanager
from types import SimpleNamespace

from aiohttp import web
from aiosmtpd.smtp import SMTP, AuthResult

from backline_server.alerts.settings import AlertSettings, EmailSettings, NtfySettings

DELAY = 300
PASSWORD, TOKEN = "hunter2-secret", "tk_secrettoken"


class MailServer:
    def __init__(self):
        self.mails, self.recipients = [], []
        self.reply = "250 OK"
        self.recipient_reply = "250 OK"
        self.tries = 0
        self.answering = asyncio.Event()
        self.answering.set()

    async def start(self):
        def check(server, session, envelope, mechanism, login):
            is_right = (login.login, login.password) == (b"games", PASSWORD.encode())
            return AuthResult(success=is_right, handled=False)

        def session():
            given = {"authenticator": check, "auth_require_tls": False}
            # It reads every attribute of its handler, properties included.
            handler = SimpleNamespace(handle_RCPT=self.handle_RCPT, handle_DATA=self.handle_DATA)
            return SMTP(handler, hostname="localhost", **given)

        self.server = await asyncio.get_running_loop().create_server(session, "127.0.0.1", 0)
        self.port = self.server.sockets[0].getsockname()[1]
        sender = "games@example.org"
        self.settings = EmailSettings("127.0.0.1", self.port, sender, "none", "games", PASSWORD)

    async def handle_RCPT(self, server, session, envelope, address, options):
        self.tries += 1
        await self.answering.wait()
        if self.recipient_reply.startswith("250"):
            envelope.rcpt_tos.append(address)
        return self.recipient_reply

    async def handle_DATA(self, server, session, envelope):
        if self.reply.startswith("250"):
            self.mails.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
            self.recipients.append(envelope.rcpt_tos)
        return self.reply

    @property
    def texts(self):
        return [mail.get_content().replace("\r\n", "\n") for mail in self.mails]

    @property
    def code(self):
        return code_in(self.texts[-1])


class NtfyServer:
    """Takes what ntfy's manual calls publishing as JSON."""

    def __init__(self):
        self.messages, self.paths = [], []
        self.status = 200

    async def start(self):
        self.runner = web.ServerRunner(web.Server(self._answer))
        await self.runner.setup()
        await web.TCPSite(self.runner, "127.0.0.1", 0).start()
        self.settings = NtfySettings(f"http://127.0.0.1:{self.runner.addresses[0][1]}/", TOKEN)

    async def _answer(self, request):
        self.paths.append(request.path_qs)
        if request.headers.get("Authorization") != f"Bearer {TOKEN}":
            return web.Response(status=401)
        if self.status != 200:
            return web.Response(status=self.status, headers={"Location": "/moved"}, text=TOKEN)
        self.messages.append(await request.json())
        return web.json_response({"event": "message", **self.messages[-1]})


def code_in(text):
    return re.search(r"Your code is (\d{6})\.", text)[1]


@asynccontextmanager
async def alert_servers(host):
    mail, ntfy = MailServer(), NtfyServer()
    await mail.start()
    await ntfy.start()
    try:
        host.alerts = AlertSettings(DELAY / 60, mail.settings, ntfy.settings)
        await host.restart()
        yield mail, ntfy
    finally:
        mail.answering.set()
        mail.server.close()
        await ntfy.runner.cleanup()


async def opt_in(host, mail, name="ann"):
    visitor = await host.visitor(name)
    await visitor.alerts.send_code("email", f"{name}@example.org")
    await visitor.alerts.confirm(mail.code)
    mail.mails.clear()
    mail.recipients.clear()
    mail.tries = 0
    return visitor
