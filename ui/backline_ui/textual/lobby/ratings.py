"""The leaderboards, and a player's profile."""

from collections.abc import Sequence

from backline_engine.protocol import Visitor, authors_of
from backline_engine.protocol.ratings import GameTotals, Leaderboard, PastResult, Profile, Ranked
from backline_ui.cells.boxes import Area, Block
from backline_ui.cells.fitting import clip
from backline_ui.cells.panels import aligned_table
from backline_ui.cells.row_list import GAP, Row, heading
from backline_ui.presenting import describe, ratings
from backline_ui.presenting import lines as ln
from backline_ui.presenting.lines import Line, Prose, muted, paragraphs, section, stacked, strong
from backline_ui.textual.dialogs import Pick, Prompt
from backline_ui.textual.lobby.invitations import NAME_LIMIT
from backline_ui.textual.menu_screen import MenuPage, SideText, banner

_HINTS = [("enter", "confirm"), ("esc", "back")]
_WIDEST_TABLE = 60


class _TablePage(MenuPage[None]):
    """Its side holds columns, which must be fitted to it, as wrapping would break them."""

    def side_text(self, room: int) -> Prose:
        raise NotImplementedError

    def side(self, area: Area, beside: SideText) -> list[Block]:
        room = min(area.inner_width - 2 * self.is_roomy, _WIDEST_TABLE)
        return super().side(area, beside._replace(text=self.side_text(max(room, 1))))


class RatingsPage(_TablePage):
    def __init__(self, visitor: Visitor, game: str = "") -> None:
        super().__init__("Ratings")
        self._first_row = f"game {game}"
        self._visitor = visitor
        self._boards: dict[str, Leaderboard] = {}

    async def prepare(self) -> None:
        visitor = self._visitor
        about = "Results, best scores and head-to-head."
        own = [Row("own", "Your profile", about=about)] * (not visitor.is_guest)
        try:
            for game in visitor.games:
                if not authors_of(game):
                    self._boards[f"game {game.id}"] = await visitor.ratings.leaderboard(game.id)
        finally:
            games = [Row(key, it.game_name, _own_rating(it)) for key, it in self._boards.items()]
            other = Row("name", "Another player's profile…", about=about)
            rows = [*own, other, GAP, heading("Leaderboards"), *games, GAP, Row("back", "Back")]
            self.menu.cursor = self._first_row * (self._first_row in self._boards)
            self.menu.show(rows)

    def top(self, width: int) -> list[Block]:
        return [banner(width, "Ratings and profiles", "", strong(self._visitor.name))]

    def beside(self) -> SideText:
        hints = [("enter", "profiles"), _HINTS[1]] if self.menu.cursor in self._boards else _HINTS
        return SideText(ln.text(self.menu.row.line).rstrip("…"), [], hints)

    def side_text(self, room: int) -> Prose:
        if not (board := self._boards.get(self.menu.cursor)):
            return stacked(self.menu.row.about)
        heads = [(), (), muted("Rating"), muted("Games")]
        return paragraphs(
            aligned_table(heads, [*map(_board_line, board.lines)], room),
            "" if any(it.rank for it in board.lines) else ratings.NOBODY_RATED,
            muted(ratings.ABOUT_BOARD),
        )

    async def choose(self, key: str) -> None:
        profile, push = self._visitor.ratings.profile, self.app.push_screen
        if key == "own":
            self._show(await profile())
        elif key == "name":
            push(Prompt("Whose profile?", profile, NAME_LIMIT), self._show)
        elif board := self._boards.get(key):
            rows = [Row(it.name, it.name, muted(str(it.rating))) for it in board.lines if it.rank]
            if rows:
                push(Pick("Whose profile?", rows), self._picked)
        else:
            self.end(None)

    async def _picked(self, name: str | None) -> None:
        async def show(name: str) -> None:
            self._show(await self._visitor.ratings.profile(name))

        if name:
            await self.attempt(show(name))

    def _show(self, profile: Profile | None) -> None:
        if profile:
            self.app.push_screen(ProfilePage(profile))


class ProfilePage(_TablePage):
    def __init__(self, profile: Profile) -> None:
        super().__init__("Profile")
        self._profile = profile
        self._results = {f"result {at}": it for at, it in enumerate(profile.results)}
        results = [Row(key, it.game_name, _outcome(it)) for key, it in self._results.items()]
        self.menu.show(
            [
                Row("games", "Ratings and best scores"),
                Row("rivals", "Head-to-head"),
                *([GAP, heading("Latest results"), *results] if results else []),
                GAP,
                Row("back", "Back"),
            ]
        )

    def top(self, width: int) -> list[Block]:
        played = describe.counted(sum(it.played for it in self._profile.games), "game")
        return [banner(width, "Profile", played, strong(self._profile.name))]

    def beside(self) -> SideText:
        hints = _HINTS if self.menu.cursor == "back" else _HINTS[1:]
        return SideText(ln.text(self.menu.row.line), [], hints)

    def side_text(self, room: int) -> Prose:
        profile, cursor = self._profile, self.menu.cursor
        if result := self._results.get(cursor):
            return _about_result(result)
        if cursor == "games":
            return paragraphs(*map(_about_game, profile.games)) or stacked("No finished game yet.")
        if cursor != "rivals":
            return []
        if not profile.rivals:
            return stacked("No game against another account yet.")
        heads = [(), *map(muted, ("Ahead", "Level", "Behind"))]
        rows = [
            [ln.words(str(cell)) for cell in (it.name, it.ahead, it.level, it.behind)]
            for it in profile.rivals
        ]
        who = "you" if profile.you else profile.name
        about = muted(f"How often {who} finished ahead of each, in rated and unrated games.")
        return paragraphs(aligned_table(heads, rows, room), about)

    async def choose(self, key: str) -> None:
        if key == "back":
            self.end(None)


def _own_rating(board: Leaderboard) -> Line:
    own = next((it for it in board.lines if it.you), None)
    return muted(f"{own.rating}{'?' * own.is_provisional}") if own else ()


def _board_line(line: Ranked) -> Sequence[Line]:
    ink = "grey" if line.rank is None else "accent" * line.you
    rating = f"{line.rating:>5}{'?' if line.is_provisional else ' '}"
    cells = (line.rank, ratings.name_on_board(line), rating, line.games)
    return [ln.words(str(cell or ""), ink, bold=line.you) for cell in cells]


def _outcome(result: PastResult) -> Line:
    words = ratings.how_it_went(result)
    outcome = ln.words(words, "green" if result.place == 1 < result.out_of else "grey")
    return clip(outcome, 12) + ln.words(
        f"{ratings.difference(result.change) if result.change else '':>5}"
    )


def _about_game(totals: GameTotals) -> Prose:
    rating = muted("Not rated")
    if totals.rating is not None:
        figure = strong(f"{totals.rating}{'?' * ratings.is_provisional(totals)}")
        games = describe.counted(totals.rated_games, "game")
        rating = ln.words("Rating ") + figure + ln.words(f", after {games}")
    best = "" if totals.best_score is None else f", best score {totals.best_score}"
    return section(totals.game_name, rating, f"Won {totals.won} of {totals.played}{best}")


def _about_result(result: PastResult) -> Prose:
    change = result.change
    return paragraphs(
        stacked(
            strong(ratings.how_it_went(result).capitalize()),
            *[f"Score: {result.score}"] * bool(result.score and result.out_of > 1),
            f"Rating: {change.before} → {change.after}" if change else "Not rated",
        ),
        f"With {', '.join(result.others)}" if result.others else "",
        muted(f"{f'Table {result.code}' if result.code else 'A private table'},")
        + muted(f" {describe.ago(result.ended)}"),
    )
