"""What can be typed at a table, other than a move."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from backline_engine.protocol import Refused, Snapshot, TableHandle, authors_of
from backline_rules.diagnostics import suggest
from backline_rules.text import plain
from backline_ui.plain import coach, social, speech
from backline_ui.plain.dialogue import QUIT_WORDS, Quit, first_word, numbers_in
from backline_ui.plain.panels import IN_WORDS
from backline_ui.plain.question import Question
from backline_ui.presenting.describe import RATED, about_notes, duration, option_value, shared_with
from backline_ui.presenting.ratings import LEAVING
from backline_ui.presenting.topics import Topic, board_topics, help_topics, legend_topics

NUDGE = "nudge"
HELP = {
    "moves": "the choices again, as an empty line gives; moves ids adds each one's id",
    "play ID": "make a move by its id",
    "why": "the moves that you cannot make, and why",
    "clear": "forget what you have picked so far",
    "hint": "the best few moves, each with your chance to win",
    "undo": "take your last move back, or your answer while others are still deciding",
    "board": "the whole board",
    "look": "list the parts of the board; add a number or a word to read one",
    "signs": "what each symbol means",
    "rules": "list the rules' topics; add a number or a word to read one",
    "log": "the last 20 lines of the log; add a number for more or fewer",
    "table": "the seats, the options and the invitation",
    "say TEXT": "chat",
    NUDGE: "remind whoever must move",
    "note TEXT": "in a playtest, pin a note to this move for the author",
    "mute NAME": "hide somebody's chat",
    "unmute NAME": "show it again",
    "name TEXT": "change your name at this table",
    "bell": "turn the bell for your turn off or on",
    "bots": "before the start, the host gives the open seats to bots",
    "remove SEAT": "the host frees a seat before the start, or has a bot play it afterwards",
    "away": "give up your seat before the start, or let a bot play it afterwards",
    "back": "take over from that bot",
    "resign": "give the game up",
    "leave": "leave the table; your seat is kept",
    "quit": "disconnect; your seat is kept",
}
COMMANDS = {*map(first_word, HELP), "help", "?", *QUIT_WORDS} - {"play", NUDGE}
"""The words that win over a move with the same id."""
USUAL_LOG_LINES = 20


class Leave(Exception):
    """The player has left the table."""


@dataclass
class TableCommands:
    table: TableHandle
    snapshot: Snapshot
    question: Question | None

    async def obey(self, text: str) -> Sequence[str]:
        """The lines of the reply. Raises `Refused`, `Leave` or `Quit`."""
        word, rest = first_word(text), "".join(text.split(maxsplit=1)[1:])
        if word in QUIT_WORDS:
            raise Quit
        if word == "leave":
            raise Leave
        if (lines := self._read(word, rest)) is not None:
            return lines
        if (lines := await self._act(word, rest)) is not None:
            return lines
        if word == "play" or ":" in word:
            raise Refused("That move is not on offer." if self.question else "It is not your move.")
        raise Refused(f"That is not a move or a command{suggest(word, COMMANDS) or '.'}")

    def _read(self, word: str, rest: str) -> Sequence[str] | None:
        snapshot = self.snapshot
        match word:
            case "help" | "?":
                uses = [f"{usage}: {purpose}." for usage, purpose in (HELP | social.HELP).items()]
                return ["Type a move's number to make it. You can also type:", *uses]
            case "moves":
                return self._asked().lines(in_full=True, with_ids=first_word(rest) == "ids")
            case "clear":
                self._asked().chooser.picked.clear()
                return self._asked().lines()
            case "why":
                return [
                    f"{plain(each.label, snapshot.labels)}: {plain(each.reason, snapshot.labels)}"
                    for each in self._asked().decision.refusals
                ] or ["Nothing is ruled out just now."]
            case "board":
                topics = self._board()
                parts = [line for topic in topics for line in speech.topic_lines(topic)]
                return speech.headline(snapshot) + parts
            case "look":
                return _topic(self._board(), rest, word)
            case "signs":
                legend = legend_topics(snapshot, IN_WORDS)
                return speech.topic_lines(legend[0]) if legend else ["This game has no legend."]
            case "rules":
                return _topic(help_topics(snapshot, IN_WORDS), rest, word)
            case "log":
                count = max(numbers_in(rest), default=0) or USUAL_LOG_LINES
                return speech.told(snapshot.feed[-count:], snapshot) or ["The log is empty."]
            case "table":
                return self._about()
        return None

    async def _act(self, word: str, rest: str) -> Sequence[str] | None:
        table, snapshot = self.table, self.snapshot
        match word:
            case "hint":
                return coach.hint_lines(self._asked(), await table.hint(), snapshot)
            case "undo":
                await table.undo(snapshot.revision)
            case "say":
                await table.say(_needed(rest, "say TEXT"))
            case "note":
                await table.pin_note(_needed(rest, "note TEXT"), snapshot.moves)
                return [f"Your note is pinned. {about_notes(authors_of(snapshot.game))}"]
            case "mute" | "unmute":
                speaker = self._speaker(_needed(rest, f"{word} NAME"))
                await table.mute(speaker, word == "mute")
                return [f"{speaker} is {word}d."]
            case "name":
                await table.rename(_needed(rest, "name TEXT"))
                return ["Your name is changed."]
            case "bell":
                bell = {"on": True, "off": False}.get(rest.lower(), not snapshot.preferences.bell)
                await table.prefer(replace(snapshot.preferences, bell=bell))
                return [f"The bell is {'on' if bell else 'off'}."]
            case "bots":
                await table.fill_with_bots()
            case "remove":
                free = table.remove if snapshot.status == "waiting" else table.stand_in
                await free(self._seat(rest))
            case "away" if snapshot.status == "waiting":
                await table.give_up_seat()
                raise Leave
            case "away":
                if snapshot.seat is None:
                    raise Refused("You have no seat at this table.")
                if snapshot.rated and rest.lower() != "yes":
                    return [f"{LEAVING} To do it, type: away yes"]
                await table.stand_in(snapshot.seat)
            case "back":
                await table.come_back()
            case "resign" if rest.lower() == "yes":
                await table.resign()
            case "resign":
                cost = ", and is rated as last place" * snapshot.rated
                return [f"Resigning cannot be taken back{cost}. To do it, type: resign yes"]
            case _:
                return None
        return []

    def _asked(self) -> Question:
        if self.question is None:
            raise Refused("It is not your move.")
        return self.question

    def _board(self) -> Sequence[Topic]:
        if not (topics := board_topics(self.snapshot, IN_WORDS)):
            raise Refused("There is no board yet.")
        return topics

    def _seat(self, text: str) -> int:
        match numbers_in(text):
            case [number] if 1 <= number <= len(self.snapshot.seats):
                return number - 1
        raise Refused("Give a seat's number. Type table to list the seats.")

    def _speaker(self, name: str) -> str:
        players = {seat.label.casefold(): seat.player for seat in self.snapshot.seats}
        speakers = {speaker.casefold(): speaker for speaker in self.snapshot.speakers}
        for each in (name, players.get(name.casefold(), "")):
            if each.casefold() in speakers:
                return speakers[each.casefold()]
        raise Refused(f"The others here are: {', '.join(speakers.values()) or 'nobody'}.")

    def _about(self) -> list[str]:
        snapshot = self.snapshot
        lines = [f"Table {snapshot.code}: {snapshot.game.name}.", *speech.seat_lines(snapshot)]
        if snapshot.deciding:
            left = snapshot.deadline and round(snapshot.deadline - time.monotonic())
            clock = f", with {left} seconds left" if left else ""
            lines.append(f"To move: {speech.named(snapshot.deciding, snapshot)}{clock}.")
        if snapshot.answered:
            lines.append(f"Answered: {speech.named(snapshot.answered, snapshot)}.")
        lines += speech.sealed_answer(snapshot) + speech.series(snapshot)
        lines += [RATED] * snapshot.rated
        if snapshot.clock:
            lines.append(f"Turn clock: {duration(snapshot.clock)}.")
        for option in snapshot.game.manifest.options.values():
            value = snapshot.options.get(option.id, option.default)
            lines.append(f"{option.name}: {option_value(value)}.")
        for mod in snapshot.game.program.mods:
            lines += [f"Mod {mod.name}: {mod.about}".strip(), *mod.summary]
        lines += shared_with(authors_of(snapshot.game)).splitlines()
        lines.append(f"Invitation: {snapshot.invitation}")
        lines += [f"In a browser: {snapshot.link}"] * bool(snapshot.link)
        if snapshot.ticket:
            lines.append(f"Your secret way back: join {snapshot.ticket}")
        return lines + snapshot.game.manifest.notice.strip().splitlines()


def _needed(text: str, usage: str) -> str:
    if not text:
        raise Refused(f"Type it as: {usage}")
    return text


def _topic(topics: Sequence[Topic], wanted: str, command: str) -> list[str]:
    """The topic with that number, title or words in it; or a list of those that might be meant."""
    titles = dict(enumerate(map(speech.title_of, topics), 1))
    words = wanted.casefold()
    found = (
        [number for number in numbers_in(wanted) if number in titles]
        or [number for number, title in titles.items() if words == title.casefold()]
        or [number for number, title in titles.items() if words in title.casefold()]
        or [n for n in titles if words in " ".join(speech.topic_lines(topics[n - 1])).casefold()]
    )
    if not found:
        raise Refused(f"Nothing there says that. Type {command} alone for a list.")
    if len(found) == 1:
        return speech.topic_lines(topics[found[0] - 1])
    return [f"{command} {number}: {titles[number]}" for number in found]
