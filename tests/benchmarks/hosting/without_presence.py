"""`backline`, with presence and notices switched off, for test_presence.py to compare with."""

from backline.cli import main
from backline_server.hall.visitor.inbox import Inbox
from backline_server.hall.visitor.people import People
from backline_server.presence import Presence
from backline_server.tables.table import Table


def nothing(*_):
    return lambda: None


async def nothing_later(*_):
    pass


if __name__ == "__main__":
    Presence.enter = Presence.share = People.subscribe = nothing
    Table._attendance_now = lambda table: table.attendance
    Inbox._table_changed = Inbox._moved = Inbox.subscribe = nothing
    People.say = Inbox.refresh = nothing_later
    main()
