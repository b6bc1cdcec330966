import logging
import os

from backline_server.hosting.logs import LINE_BURST, LogWriter


def say(writer, text, level=logging.INFO):
    writer.handle(logging.makeLogRecord({"msg": text, "levelno": level, "levelname": "INFO"}))


def test_a_players_words_can_neither_forge_a_line_nor_reach_the_hosts_terminal(tmp_path):
    with (tmp_path / "log").open("w") as file:
        writer = LogWriter(file.fileno())
        say(writer, "a\x1b[2J\n2026-01-01 INFO forged")
        writer.finish()

    assert (tmp_path / "log").read_text().endswith("INFO a?[2J\n    2026-01-01 INFO forged\n")


def test_a_flood_is_cut_short_and_does_not_crowd_out_an_error(tmp_path, monkeypatch, clock):
    monkeypatch.setattr("backline_server.hosting.logs.LINE_BURST", 10)
    with (tmp_path / "log").open("w") as file:
        writer = LogWriter(file.fileno(), clock)
        for _ in range(111):
            say(writer, "came")
        say(writer, "crashed", logging.ERROR)
        writer.finish()

    *routine, last = (tmp_path / "log").read_text().splitlines()
    assert len(routine) == 11
    assert last.endswith("crashed (and 100 earlier lines were dropped)")


def test_a_log_that_nobody_reads_never_makes_the_server_wait():
    reading, writing = os.pipe()
    writer = LogWriter(writing)

    for _ in range(LINE_BURST):
        say(writer, "x" * 1000)

    assert os.read(reading, 10)
    os.close(reading)
    writer.finish()
    os.close(writing)
