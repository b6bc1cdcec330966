"""The questions that open a table."""

from backline_engine.game import Game
from backline_engine.protocol import (
    LABEL_LIMIT,
    Refused,
    TableHandle,
    TableRequest,
    Visitor,
    authors_of,
    credited,
)
from backline_ui.plain.dialogue import Dialogue
from backline_ui.presenting import describe
from backline_ui.presenting.table_form import ChoiceField, NameField, TableForm

# In words, as "1. 2 players" is easily misheard.
_COUNTS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten")


async def open_table(visitor: Visitor, dialogue: Dialogue) -> TableHandle | None:
    """None if the player goes back."""
    games = visitor.games
    if (chosen := await dialogue.choose("Which game?", [_about(it) for it in games])) is None:
        return None
    game = games[chosen]
    await dialogue.say(*game.manifest.notice.strip().splitlines())
    counts = [_counted(count, "player") for count in game.player_counts]
    chosen = await dialogue.choose("How many play, bots included?", counts) if counts[1:] else 0
    if chosen is None:
        return None
    players = game.player_counts[chosen]
    counts = [_counted(count, "bot") for count in range(players)]
    bots = await dialogue.choose("How many of them are bots?", counts) if counts[1:] else 0
    if bots is None:
        return None
    form = TableForm(visitor, game, TableRequest(game.id, players, bots))
    while True:
        fields = {key: it for section in form.sections().values() for key, it in section.items()}
        rows = ["Open the table", *(_row(key, field) for key, field in fields.items())]
        forced = ", ".join(form.game.names_of(form.forced)) or "nothing"
        rows += [f"{describe.FORCING}: {forced}"] * form.can_force
        await dialogue.say(*describe.shared_with(authors_of(form.game)).splitlines())
        await dialogue.say(*[describe.RATED] * form.is_rated)
        if (chosen := await dialogue.choose("Open it, or change a setting?", rows)) is None:
            return None
        try:
            if chosen == 0:
                return await visitor.new(form.request())
            if chosen > len(fields):
                await _force(form, dialogue)
            else:
                await _change(form, *list(fields.items())[chosen - 1], dialogue)
        except Refused as refusal:
            await dialogue.say(str(refusal))


def _row(key: str, field: ChoiceField | NameField) -> str:
    if isinstance(field, NameField):
        return f"{field.title}: {field.value or field.default}"
    return f"{'Mod ' * key.startswith('mod ')}{field.title}: {field.spell(field.value)}"


async def _change(
    form: TableForm, key: str, field: ChoiceField | NameField, dialogue: Dialogue
) -> None:
    if isinstance(field, NameField):
        name = await dialogue.ask(f"Type up to {LABEL_LIMIT} characters, or nothing to go back:")
        if len(name) > LABEL_LIMIT:
            raise Refused("That is too long.")
        field.value = name or field.value
    elif key.startswith("mod "):
        before = field.value, form.mods
        form.step(field, 1)
        try:
            await form.load_mods()
        except Refused:
            field.value, form.mods = before
            raise
        await dialogue.say(*field.about.splitlines() * field.value)
    else:
        title, values = f"{field.title}. {field.about}".strip(), field.values
        if (chosen := await dialogue.choose(title, [*map(field.spell, values)])) is not None:
            form.step(field, chosen - values.index(field.value))
        if key == "rated":
            await form.load_mods()


async def _force(form: TableForm, dialogue: Dialogue) -> None:
    question = describe.ABOUT_FORCING, "Type part of its name, or nothing for a list:"
    found = form.forceable(await dialogue.ask(*question))
    names = ["Nothing", *(card.name for card in found.values())]
    if (chosen := await dialogue.choose("Which?", names)) is not None:
        form.forced = ([*found][chosen - 1],) if chosen else ()


def _about(game: Game) -> str:
    fewest, most = game.player_counts[0], game.player_counts[-1]
    return f"{credited(game)}, for {fewest}{f' to {most}' if most > fewest else ''}"


def _counted(count: int, noun: str) -> str:
    return f"{_COUNTS[count] if count < len(_COUNTS) else count} {noun}{'s' * (count != 1)}"
