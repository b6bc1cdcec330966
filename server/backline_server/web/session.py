"""What a page's hello does in the hall, and what the page is told so that it can come back.

A reload may reach another process. So all that it needs is in the browser or in the store.
"""

from contextlib import closing, suppress

from backline_engine.protocol import Refused, TableHandle
from backline_server.accounts.profile import load_profile, profile_of
from backline_server.hall.hall import Hall
from backline_server.hall.visitor import Visitor
from backline_server.limits.gate import Access
from backline_server.store.errors import refusing_store_errors
from backline_server.terminal.driver import run_app
from backline_server.terminal.redraw_queue import redraw_queue
from backline_server.terminal.session import Identity, visiting
from backline_server.user_text import quoted
from backline_server.web.messages import Hello
from backline_server.web.terminal import PageTerminal
from backline_ui.presenting.describe import RATED, shared_with
from backline_ui.textual.app import BacklineApp

LEFT = "You have left. Every move is saved, and your seats are kept."
NOT_INVITED = (
    "This server is by invitation. If its host has let your SSH key in, run the ssh command"
    ' "link" with it, and type the code here.'
)


class Ending(Exception):
    """The page shows `words`, and then does or offers what `then` names."""

    def __init__(self, words: str, then: str) -> None:
        self.words, self.then = words, then


async def run_session(
    hall: Hall, access: Access, terminal: PageTerminal, identity: Identity, hello: Hello
) -> Ending:
    try:
        await _require_welcome(hall, access, identity, hello.link_code)
        async with visiting(hall, identity, "browser", is_playing=True) as visitor:
            if visitor.is_guest:
                load_profile(visitor.person, hello.guest)
            await _play(visitor, await _table_for(hall, visitor, hello), terminal)
    except Refused as refusal:
        return Ending(str(refusal), "lobby" if hello.table else "retry")
    except Ending as ending:
        return ending
    return Ending(LEFT, "lobby")


async def _require_welcome(hall: Hall, access: Access, identity: Identity, link_code: str) -> None:
    """Under an allow-list, a browser comes in by its account's SSH key."""
    if access.allows(None):
        return
    if link_code:
        visitor = await hall.visitor(identity.name, identity.fingerprint, identity.origin)
        with closing(visitor):
            try:
                await visitor.link(link_code)
            except Refused as refusal:
                raise Ending(str(refusal), "link") from None
    with refusing_store_errors():
        account = await hall.services.store.accounts.with_key(identity.fingerprint or "")
    if not (account and any(map(access.allows, account.fingerprints))):
        raise Ending(NOT_INVITED, "link")


async def _table_for(hall: Hall, visitor: Visitor, hello: Hello) -> TableHandle | None:
    if not hello.table:
        return None
    code = quoted(hello.table).upper().partition("-")[0]
    # First, as it counts a wrong code against the visitor.
    authors = await visitor.authors_at(code)
    if hello.ticket:
        # It has ended if the seat has since gone to an account.
        with suppress(Refused):
            return await visitor.join(hello.ticket)
    table = await hall.registry.find(code)
    seating = table.current.seating
    if visitor.person.id_at(table.code) not in seating.people:
        if hello.returning or table.status != "waiting":
            return await visitor.watch(table.code)
        is_rated = table.current.setup.settings.rated
        if is_rated and visitor.is_guest:
            return await visitor.watch(table.code)
        if (authors or is_rated) and not hello.agree:
            raise Ending(shared_with(authors) or RATED, "agree")
    return await visitor.join(table.code)


async def _play(visitor: Visitor, table: TableHandle | None, terminal: PageTerminal) -> None:
    app, person = BacklineApp(visitor, table), visitor.person
    app.schedule_redraw = redraw_queue().add
    told: dict[str, object] = {}

    def tell_place() -> None:
        nonlocal told
        terminal.is_typing = app.is_typing
        place = {"table": "", "ticket": "", "invitation": "", "typing": terminal.is_typing}
        if snapshot := app.table and app.table.snapshot():
            place["table"] = snapshot.code
            place["ticket"] = snapshot.ticket if snapshot.code in person.aliases else ""
            place["invitation"] = snapshot.link if snapshot.status == "waiting" else ""
        if place != told:
            terminal.tell(place=(told := place))

    def tell_guest() -> None:
        if person.is_guest:
            terminal.tell(guest={"name": person.name, **profile_of(person)})

    terminal.on_drawn = tell_place
    unsubscribe = person.subscribers.add(tell_guest)
    try:
        await run_app(app, terminal)
    finally:
        terminal.on_drawn = None
        unsubscribe()
