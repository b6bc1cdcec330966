"""Sends a letter through the host's mail server."""

from contextlib import closing, suppress
from email.message import EmailMessage
from email.utils import formatdate

import aiosmtplib

from backline_server.alerts.errors import AddressRefused, SendFailed
from backline_server.alerts.letters import Letter
from backline_server.alerts.settings import EmailSettings

_GOODBYE_SECONDS = 0.5


class SmtpSender:
    def __init__(self, settings: EmailSettings) -> None:
        self._settings = settings
        self.shown_as = settings.sender

    async def send(self, to: str, letter: Letter) -> None:
        settings = self._settings
        client = aiosmtplib.SMTP(
            hostname=settings.server,
            port=settings.port,
            username=settings.user or None,
            password=settings.password or None,
            use_tls=settings.security == "tls",
            start_tls=settings.security == "starttls",
        )
        with closing(client):
            try:
                await client.connect()
                await client.send_message(
                    self._message(to, letter), sender=settings.sender, recipients=[to]
                )
            except aiosmtplib.SMTPRecipientsRefused as error:
                code = error.recipients[0].code
                failure = AddressRefused if code >= 500 else SendFailed
                raise failure(f"the server refused the recipient (SMTP {code})") from None
            except aiosmtplib.SMTPAuthenticationError as error:
                cause = f"the server refused the user or the password (SMTP {error.code})"
                raise SendFailed(cause) from None
            except aiosmtplib.SMTPResponseException as error:
                raise SendFailed(f"the server refused (SMTP {error.code})") from None
            except aiosmtplib.SMTPException as error:
                # The library has no class for a server that lacks something.
                if type(error) is not aiosmtplib.SMTPException:
                    raise
                cause = "the server lacks STARTTLS, or a way to log in; check port and security"
                raise SendFailed(cause) from None
            # The mail is taken by now, so a failure here must not lead to a second one.
            with suppress(aiosmtplib.SMTPException):
                await client.quit(timeout=_GOODBYE_SECONDS)

    def _message(self, to: str, letter: Letter) -> EmailMessage:
        sender, message = self._settings.sender, EmailMessage()
        message["From"] = f"Backline <{sender}>"
        message["To"] = to
        message["Subject"] = letter.subject
        message["Date"] = formatdate(usegmt=True)
        message["Message-ID"] = f"<{letter.id}@{sender.partition('@')[2]}>"
        # Keeps out-of-office replies away.
        message["Auto-Submitted"] = "auto-generated"
        message.set_content(letter.text, cte="quoted-printable")
        return message
