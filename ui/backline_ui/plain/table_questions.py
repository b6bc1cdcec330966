"""The questions that open a table."""

from backline_engine.game import Game
from backline_engine.protocol import LABEL_LIMIT, Refused, TableRequest, Visitor
from backline_ui.plain.dialogue import Dialogue
from backline_ui.presenting import describe
from backline_ui.presenting.table_form import (
    ABOUT_FORCING,
    FORCING,
    ChoiceField,
    NameField,
    TableForm,
)

# In words, as "1. 2 players" is easily misheard.
_COUNTS = ("No", "One", "Two", "Three", "Four", "Five", "Six", "Seven", "Eight", "Nine", "Ten")


async def ask_for_table(visitor: Visitor, dialogue: Dialogue) -> TableRequest | None:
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
        forced = describe.item_names(form.game, form.forced) or "nothing"
        rows += [f"{FORCING}: {forced}"] * bool(form.game.forceable)
        if not (chosen := await dialogue.choose("Open it, or change a setting?", rows)):
            return None if chosen is None else form.request()
        if chosen > len(fields):
            await _force(form, dialogue)
        else:
            await _change(form, *list(fields.items())[chosen - 1], dialogue)


def _row(key: str, field: ChoiceField | NameField) -> str:
    if isinstance(field, NameField):
        return f"{field.title}: {field.value or field.default}"
    return f"{'Mod ' * key.startswith('mod ')}{field.title}: {field.spell(field.value)}"


async def _change(
    form: TableForm, key: str, field: ChoiceField | NameField, dialogue: Dialogue
) -> None:
    if isinstance(field, NameField):
        name = await dialogue.ask(f"Type up to {LABEL_LIMIT} characters, or nothing to go back:")
        field.value = name[:LABEL_LIMIT] or field.value
    elif key.startswith("mod "):
        before = field.value, form.mods
        form.step(field, 1)
        try:
            await form.load_mods()
        except Refused as refusal:
            field.value, form.mods = before
            await dialogue.say(str(refusal))
        else:
            await dialogue.say(*field.about.splitlines() * field.value)
    else:
        title, values = f"{field.title}. {field.about}".strip(), field.values
        if (chosen := await dialogue.choose(title, [*map(field.spell, values)])) is not None:
            form.step(field, chosen - values.index(field.value))


async def _force(form: TableForm, dialogue: Dialogue) -> None:
    wanted = await dialogue.ask(ABOUT_FORCING, "Type part of its name, or nothing for a list:")
    items = {key: card.name for key, card in form.forceable().items()}
    found = [key for key, name in items.items() if wanted.casefold() in f"{name} {key}".casefold()]
    if (
        chosen := await dialogue.choose("Which?", ["Nothing", *(items[it] for it in found)])
    ) is not None:
        form.forced = (found[chosen - 1],) if chosen else ()


def _about(game: Game) -> str:
    fewest, most = game.player_counts[0], game.player_counts[-1]
    return f"{game.name}, for {fewest}{f' to {most}' if most > fewest else ''}"


def _counted(count: int, noun: str) -> str:
    return f"{_COUNTS[count] if count < len(_COUNTS) else count} {noun}{'s' * (count != 1)}"
