"""Reads the panels of screen.toml.

A panel is checked wherever it is used, as it can use the loop variables of the panels around it.
"""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import TypeVar

from backline_rules.checking.checker import Checker
from backline_rules.diagnostics import AlreadyReported, Excerpt, Mistake, Place, suggest
from backline_rules.ir.expressions import Snippet
from backline_rules.ir.types import NUMBER, PLAYER, TEXT, TRUTH, Kind, ListOf, Type, described
from backline_rules.screen import model
from backline_rules.screen.section import Section
from backline_rules.text import COLORS

T = TypeVar("T")
Names = Mapping[str, Type]

COMMON_KEYS = (
    "repeat",
    "when",
    "title",
    "corner",
    "color",
    "about",
    "move",
    "across",
    "explained",
)
KEYS_BY_KIND = {
    "text": ("lines", "wrap"),
    "card": ("lines",),
    "meter": ("value", "most", "full", "empty"),
    "slots": ("each", "show", "width", "widest"),
    "track": ("each", "show", "at", "marker", "link"),
    "table": ("each", "show", "heads", "sideways"),
    "grid": ("each", "show", "columns", "heads"),
    "dice": ("each", "show", "apart", "first_apart", "picture"),
    "hand": ("each", "show", "picture"),
    "board": (
        *("each", "show", "ground", "chequered", "edges", "flipped", "marked"),
        *("links", "link_show", "link_color", "column", "row", "heads"),
    ),
}
# A game's own panel may be called "legend", and then comes before the built-in box.
_RESERVED = tuple(it.value for it in (*model.Builtin, *model.Mark) if it.value != "legend")
_NAME = r"[^\W\d]\w*"
_REFERENCE = re.compile(rf"<({_NAME})>")
_LOOP = re.compile(rf"\s*({_NAME})\s+in\b\s*")
_DEEPEST = 12


class Panels:
    def __init__(self, top: Section, checker: Checker) -> None:
        self._checker = checker
        self._problems = checker.problems
        self._declared: dict[str, tuple[str, Section]] = {}
        self._read: dict[tuple[str, tuple[tuple[str, Type], ...]], model.Panel | None] = {}
        self._reading: list[str] = []
        for kind in KEYS_BY_KIND:
            if kind in top:
                with self._problems.collecting():
                    self._declare_all(kind, top.section(kind))

    def __contains__(self, name: str) -> bool:
        return name in self._declared

    def refuse_unused(self) -> None:
        used = {name for name, _ in self._read}
        for name, (_, section) in self._declared.items():
            if name not in used:
                self._problems.add(
                    section.place(),
                    f'"{name}" is never shown; name it in wide, narrow or look,'
                    f" or write <{name}> in another panel",
                )

    def panel(self, name: str, place: Place, names: Names) -> model.Panel:
        if name not in self._declared:
            known = (*self._declared, *_RESERVED)
            raise Mistake(place, f'no panel is called "{name}"{suggest(name, known)}')
        self._checker.symbols.observer.named("panel", name, place)
        if name in self._reading:
            raise Mistake(place, f'"{name}" cannot be shown inside itself')
        if len(self._reading) >= _DEEPEST:
            raise Mistake(place, f"panels go at most {_DEEPEST} deep inside one another")
        key = name, tuple(names.items())
        if key not in self._read:
            self._read[key] = None
            self._reading.append(name)
            with self._problems.collecting():
                self._read[key] = self._panel(name, names)
            self._reading.pop()
        if (panel := self._read[key]) is None:
            raise AlreadyReported
        return panel

    def template(self, excerpt: Excerpt, names: Names) -> model.Template:
        pieces: list[Snippet | model.Panel | model.Mark] = []
        start = 0
        for reference in (*_REFERENCE.finditer(excerpt.text), None):
            end = reference.start() if reference else len(excerpt.text)
            if start < end:
                with self._problems.collecting():
                    pieces.append(
                        self._checker.snippet(excerpt.part(start, end), names, True, None)
                    )
            if reference:
                start = reference.end()
                with self._problems.collecting():
                    pieces.append(self._embedded(reference[1], excerpt.place(end, start), names))
        return model.Template(tuple(pieces))

    def templates(self, excerpts: Iterable[Excerpt], names: Names) -> tuple[model.Template, ...]:
        return tuple(self.template(excerpt, names) for excerpt in excerpts)

    def expression(self, section: Section, key: str, names: Names, want: Type) -> Snippet:
        if want == NUMBER and section.holds_number(key):
            excerpt = _standing_for(str(section.get(int, key)), section.value_place(key))
        else:
            excerpt = section.excerpt(key)
        return self._checker.snippet(excerpt, names, False, want)

    def optional(self, section: Section, key: str, names: Names, want: Type) -> Snippet | None:
        return self._attempt(lambda: self.expression(section, key, names, want), key in section)

    def _attempt(self, read: Callable[[], T], given: bool) -> T | None:
        """A mistake in an optional part need not hide the mistakes in the others."""
        if given:
            with self._problems.collecting():
                return read()
        return None

    def _declare_all(self, kind: str, sections: Section) -> None:
        for name in sections:
            with self._problems.collecting():
                place = sections.place(name)
                if not re.fullmatch(_NAME, name):
                    raise Mistake(place, "a panel's name is one word of letters, digits and _")
                if name in _RESERVED:
                    raise Mistake(place, f'"{name}" is built in; give the panel another name')
                if name in self._declared:
                    raise Mistake(place, f"there is already a [{self._declared[name][0]}.{name}]")
                section = sections.section(name)
                known = (*KEYS_BY_KIND[kind], *COMMON_KEYS)
                section.refuse_unknown(known, f"a {kind} panel", self._problems)
                self._declared[name] = kind, section

    def _embedded(self, name: str, place: Place, names: Names) -> model.Panel | model.Mark:
        if name == model.Mark.RIGHT.value:
            return model.Mark.RIGHT
        if name in _RESERVED:
            raise Mistake(place, f'"{name}" has a box of its own; name it in wide and narrow')
        return self.panel(name, place, names)

    def _panel(self, name: str, names: Names) -> model.Panel:
        kind, section = self._declared[name]
        repeat = None
        if "repeat" in section:
            repeat, names = self._loop(section.excerpt("repeat"), names)
        # Where a panel has cells, `color` and `about` are said of each cell.
        whole = "each" not in KEYS_BY_KIND[kind]
        about = (
            self._about(section, names, repeat) + self._move(section, names)
            if whole
            else self._looped_over(repeat, names, section.place())
        )
        return model.Panel(
            name,
            repeat=repeat,
            when=self.optional(section, "when", names, TRUTH),
            title=self._label(section, "title", names),
            corner=self._label(section, "corner", names),
            color=self._color(section, names) if whole or kind == "track" else None,
            about=about,
            across=section.count("across", most=8, default=1),
            explained=section.get(bool, "explained", False),
            body=self._whole(kind, section, names) if whole else self._celled(kind, section, names),
        )

    def _whole(self, kind: str, section: Section, names: Names) -> model.Body:
        if kind == "meter":
            return model.MeterBody(
                self.expression(section, "value", names, NUMBER),
                self.expression(section, "most", names, NUMBER),
                self._label(section, "full", names, "▮"),
                self._label(section, "empty", names, "▯"),
            )
        lines = tuple(
            replace(self.template(longest, names), shorter=self.templates(shorter, names))
            for longest, *shorter in section.forms("lines")
        )
        if kind == "card":
            return model.LinesBody(lines, is_card=True)
        return model.LinesBody(lines, section.get(bool, "wrap", False))

    def _celled(self, kind: str, section: Section, names: Names) -> model.Body:
        each, inner = self._loop(section.excerpt("each"), names)
        several = kind in ("table", "dice", "hand", "board")
        shown = section.excerpts("show", required=True) if several else [section.excerpt("show")]
        cells = model.Cells(
            each,
            self.templates(shown, inner),
            None if kind == "track" else self._color(section, inner),
            self._about(section, inner, each)
            + (() if kind == "board" else self._move(section, inner)),
            self.optional(section, "picture", inner, ListOf(TEXT)),
        )
        match kind:
            case "slots":
                return model.SlotsBody(
                    cells, *(section.count(key, most=40, default=0) for key in ("width", "widest"))
                )
            case "track":
                at = self.optional(section, "at", names, NUMBER)
                link = section.excerpt("link").text if "link" in section else "─"
                marker = self._label(section, "marker", inner, "◉" if at else "")
                return model.TrackBody(cells, at, marker, link)
            case "table":
                heads = self._heads(section, names, len(shown))
                return model.TableBody(cells, heads, section.get(bool, "sideways", False))
            case "grid":
                columns = section.count("columns", most=40)
                return model.GridBody(cells, columns, self._heads(section, names, columns))
            case "dice":
                if "apart" in section and "first_apart" in section:
                    raise Mistake(section.place("first_apart"), "give this or apart, and not both")
                apart = self.optional(section, "apart", inner, TRUTH)
                return model.DiceBody(
                    cells, apart, self.optional(section, "first_apart", names, NUMBER)
                )
            case "board":
                return self._board(section, cells, names, inner)
            case _:
                return model.HandBody(cells)

    def _board(
        self, section: Section, cells: model.Cells, names: Names, inner: Names
    ) -> model.BoardBody:
        kind = _kind_of(cells.each.over)
        board = self._checker.program.boards.get(kind) if kind else None
        spot: tuple[Snippet, ...] = ()
        if "column" in section or "row" in section:
            board = None
            spot = tuple(self.expression(section, it, inner, NUMBER) for it in ("column", "row"))
        elif board is None:
            message = "these are not the places of a grid or a map, so give a column and a row"
            raise Mistake(section.value_place("each"), message)
        edges = tuple(self._color_in(it, names) for it in section.excerpts("edges"))
        if len(edges) not in (0, 2):
            message = "edges needs two colours: for the top and bottom, and for the sides"
            raise Mistake(section.value_place("edges"), message)
        links = None
        if any(key in section for key in ("links", "link_show", "link_color")):
            each, linked = self._loop(section.excerpt("links"), names)
            if not board or _kind_of(each.over) not in board.link_kinds:
                message = 'links needs the links of this map, as in "road in every road"'
                raise Mistake(section.value_place("links"), message)
            label = self._label(section, "link_show", linked)
            about = self._looped_over(each, linked, section.place())
            links = model.Cells(each, (label,), self._color(section, linked, "link_color"), about)
        return model.BoardBody(
            cells,
            board,
            spot,
            self.templates(section.excerpts("heads"), names),
            self._label(section, "move", inner),
            self._color(section, inner, "ground"),
            self.optional(section, "marked", inner, TRUTH),
            self.optional(section, "flipped", names, TRUTH),
            edges,
            section.get(bool, "chequered", False),
            links,
        )

    def _heads(self, section: Section, names: Names, columns: int) -> tuple[model.Template, ...]:
        heads = self.templates(section.excerpts("heads"), names)
        if heads and len(heads) != columns:
            message = f"there must be one head for each column: {columns}, not {len(heads)}"
            self._problems.add(section.place("heads"), message)
        return heads

    def _label(self, section: Section, key: str, names: Names, default: str = "") -> model.Template:
        given = key in section
        return self.template(
            section.excerpt(key) if given else _standing_for(default, section.place()), names
        )

    def _loop(self, excerpt: Excerpt, names: Names) -> tuple[model.Loop, Names]:
        found = _LOOP.match(excerpt.text)
        if not found:
            raise Mistake(excerpt.place(), 'write a name, "in" and a list, as in "card in hand"')
        name = found[1]
        if name == "you":
            over = excerpt.part(found.end(), len(excerpt.text))
            return model.Loop(
                self._checker.snippet(over, names, False, ListOf(PLAYER)), name
            ), names
        if name in names:
            raise Mistake(excerpt.place(*found.span(1)), f'"{name}" is already in use around this')
        # Read as a query, it takes `where` and `ordered by` just as the rules do.
        prefix = "every "
        query = Excerpt(
            prefix + excerpt.text,
            excerpt.file,
            lambda offset: excerpt.offset_in_file(max(offset - len(prefix), 0)),
        )
        elements = self._checker.snippet(query, names, False, None)
        assert isinstance(elements.type, ListOf)
        return model.Loop(elements, name), {**names, name: elements.type.of}

    def _color(self, section: Section, names: Names, key: str = "color") -> Snippet | None:
        return self._attempt(lambda: self._color_in(section.excerpt(key), names), key in section)

    def _color_in(self, excerpt: Excerpt, names: Names) -> Snippet:
        if excerpt.text in COLORS:
            return self._checker.snippet(excerpt, names, True, None)
        color = self._checker.snippet(excerpt, names, False, None)
        if color.type not in (TEXT, PLAYER) and not isinstance(color.type, Kind):
            message = f"color needs a colour, an item or a player, not {described(color.type)}"
            raise Mistake(excerpt.place(), message)
        return color

    def _about(
        self, section: Section, names: Names, loop: model.Loop | None
    ) -> tuple[model.Subject, ...]:
        if "about" not in section:
            return self._looped_over(loop, names, section.place())
        subjects = []
        for excerpt in section.excerpts("about"):
            with self._problems.collecting():
                first, both, _ = excerpt.text.partition("&")
                subject = self._subject(self._named(excerpt.part(0, len(first)), names))
                if both:
                    start = len(excerpt.text) - len(excerpt.text[len(first) + 1 :].lstrip())
                    other = self._named(excerpt.part(start, len(excerpt.text)), names)
                    subject = replace(subject, only_with=other)
                subjects.append(subject)
        return tuple(subjects)

    def _move(self, section: Section, names: Names) -> tuple[model.Subject, ...]:
        """To be about a text is to stand for the move with that id."""
        if "move" not in section:
            return ()
        return (model.Subject(self._checker.snippet(section.excerpt("move"), names, True, None)),)

    def _named(self, excerpt: Excerpt, names: Names) -> Snippet:
        value = self._checker.snippet(excerpt, names, False, None)
        if value.type != PLAYER and _kind_of(value) is None:
            message = f"about needs an item or a player, not {described(value.type)}"
            raise Mistake(excerpt.place(), message)
        return value

    def _looped_over(
        self, loop: model.Loop | None, names: Names, place: Place
    ) -> tuple[model.Subject, ...]:
        """Unless it says otherwise, a thing is about the item or player that it is drawn for."""
        if loop is None:
            return ()
        value = self._checker.snippet(_standing_for(loop.name, place), names, False, None)
        return (
            (self._subject(value),) if value.type == PLAYER or isinstance(value.type, Kind) else ()
        )

    def _subject(self, value: Snippet) -> model.Subject:
        if (kind := _kind_of(value)) is None:
            return model.Subject(value)
        card = (
            self._checker.snippet(_standing_for(text, value.place), {"_it": kind}, True, None)
            for text in ("{_it}", "{_it.text}", "{_it.note}")
        )
        return model.Subject(value, tuple(card))


def _kind_of(value: Snippet) -> Kind | None:
    """Of an item, or of the items in a list."""
    type_ = value.type.of if isinstance(value.type, ListOf) else value.type
    return type_ if isinstance(type_, Kind) else None


def _standing_for(text: str, place: Place) -> Excerpt:
    """Rules that the file implies without spelling them out."""
    return Excerpt(text, place.file, lambda _: place.find()[0])
