import pytest

from backline_server.bus import Bus, Message, from_json, to_json
from backline_server.tables.messages import OffersChanged, TableChanged


def test_a_message_reaches_those_who_subscribed_to_its_kind_until_they_stop():
    bus, heard = Bus(), []
    stop = bus.subscribe(TableChanged, heard.append)

    bus.publish(TableChanged("ABCD", ("ann", "bob")))
    bus.publish(OffersChanged())
    stop()
    bus.publish(TableChanged("EFGH"))

    assert heard == [TableChanged("ABCD", ("ann", "bob"))]


def test_a_failing_subscriber_keeps_nothing_from_the_next(caplog):
    bus, heard = Bus(), []
    bus.subscribe(OffersChanged, lambda _: 1 / 0)
    bus.subscribe(OffersChanged, heard.append)

    bus.publish(OffersChanged())

    assert heard == [OffersChanged()]
    assert "ZeroDivisionError" in caplog.text
    caplog.clear()


def test_a_later_releases_fields_and_kinds_are_ignored():
    assert from_json('["TableChanged",{"code":"ABCD","mood":"merry"}]') == TableChanged("ABCD")
    assert from_json('["TableDanced",{"code":"ABCD"}]') is None


def test_a_message_that_postgresql_would_refuse_is_refused_here_too():
    with pytest.raises(ValueError, match="too long"):
        to_json(TableChanged("é" * 4000))


def test_two_messages_cannot_share_a_name():
    with pytest.raises(TypeError, match="another message"):
        type("TableChanged", (Message,), {})
