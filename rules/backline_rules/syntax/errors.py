"""Words the parser's complaints for someone who does not program."""

import re
from collections.abc import Iterator

from backline_rules.diagnostics import Excerpt, Mistake, about_odd_character, listed, suggest
from backline_rules.syntax.tables import StartSymbol, tables
from backline_rules.syntax.tokens import Token
from backline_rules.words import RESERVED_WORDS, reserved_message

_TERMINAL_WORDS = {
    "NAME": "a name",
    "NUMBER": "a number",
    "STRING": "text in quotes",
    "_NL": "the end of the line",
    "_INDENT": "an indented line",
    "_DEDENT": "the end of the block",
    "$END": "the end of the text",
}
_LAYOUT = ("_NL", "_INDENT", "_DEDENT", "$END")
_STRINGS_COMMENTS_BRACKETS = re.compile(r""""[^"\n]*"|'[^'\n]*'|#[^\n]*|[()\[\]]""")
_FIRST_WORD = re.compile(r"[\t ]*(\w+)")
_LAST_COLON = re.compile(r":\s*+(?:#[^\n]*+\s*+)*+\Z")
# A statement that people often begin rightly and finish wrongly, and how it should look.
_EXAMPLES = {
    "add": "add card to hand",
    "as": "as each of players:",
    "announce": "announce sold(card)",
    "change": "change price by 1",
    "choose": "choose card from hand",
    "deal": "deal 2 from deck to hand",
    "end": 'end the game in defeat because "time is up"',
    "for": "for each card in hand:",
    "gain": "gain 2 coins",
    "let": "let total = 0",
    "lose": "lose 2 coins",
    "move": "move card from hand to deck",
    "pay": "pay 2 coins",
    "remove": "remove card from hand",
    "repeat": "repeat 3 times:",
    "require": 'require coins > 0 because "you have no coins"',
    "roll": "roll die from 1..6",
    "say": 'say "Hello"',
    "set": "set coins to 3",
    "tell": 'tell you "Hello"',
    "when": "when sold(card):",
}
# Words from rulebooks, and the statement that does each.
_SYNONYMS = {
    "draw": "deal",
    **dict.fromkeys(("discard", "put", "return"), "move"),
    **dict.fromkeys(("earn", "get", "receive", "score"), "gain"),
    "spend": "pay",
}
_ONLY_VALUES = re.compile(r"([\w.]+(?:, *[\w.]+)*) *(?:#.*)?")
_REST_OF_A_NAME = re.compile(r"[\w ]+: *\w")
_ELSE_ON_THE_LINE = re.compile(r"[^\n#:]* else\b")
_STATEMENT_WORDS = (*_EXAMPLES, "clear", "else", "if", "shuffle", "stop", "while")
_LAST_THE = re.compile(r"(?<= )(the) +\Z")
_DECLARATION_WORDS = ("define", "each", "event", "kind", "to", "the", "rank", "scenario", "always")
# Can follow any value, so naming them all would bury the word that is really missing.
_OPERATORS = frozenset("( [ . .. + - * / % == != < <= > >= and or is in not if".split())  # noqa: SIM905
_OTHER_LANGUAGES = {
    ";": "put each statement on a line of its own",
    "&": 'write "and"',
    "|": 'write "or"',
    "!": 'write "not"',
    "{": "braces belong inside text in quotes; a block is indented under a colon",
    "`": "if it is the fence round a sample, delete the line",
    "$": "write the amount and then the counter's name, as in: gain 2 coins",
    "≤": 'write "<="',
    "≥": 'write ">="',
    "×": 'write "*"',
}


class Unreadable(Mistake):
    def __init__(
        self, excerpt: Excerpt, start: int, end: int, message: str, *, spoils_block: bool = False
    ) -> None:
        super().__init__(excerpt.place(start, end), message)
        self.offset = start
        self.spoils_block = spoils_block
        """Whether the lines around it cannot be made sense of either."""


def about_character(excerpt: Excerpt, at: int) -> Unreadable:
    character = excerpt.text[at]
    if character == "'" and excerpt.text[at - 1 : at + 2][::2].isalpha():
        message = 'for what someone has, write a dot, as in "rival.coins"'
    elif character in "\"'":
        message = "this text has no closing quote on its line"
    elif not (message := about_odd_character(character)):
        remedy = f"; {_OTHER_LANGUAGES[character]}" if character in _OTHER_LANGUAGES else ""
        message = f'the character "{character}" means nothing here{remedy}'
    return Unreadable(excerpt, at, at + 1, message)


def about_token(
    excerpt: Excerpt, token: Token, terminals: set[str], start: StartSymbol
) -> Unreadable:
    """`terminals` are those that could have stood in the place of `token`."""
    (terminal, at, end), text = token, excerpt.text
    unclosed = [opening for opening, closing in brackets(text) if closing is None and opening < at]
    if unclosed:
        return Unreadable(excerpt, unclosed[-1], unclosed[-1] + 1, "this bracket is never closed")
    if terminal == "_INDENT":
        message = 'this line is indented, but the line above does not end with ":"'
        return Unreadable(excerpt, at, at + 1, message, spoils_block=True)
    if "_INDENT" in terminals and (colon := _LAST_COLON.search(text, 0, at)):
        message = 'the lines that belong to this ":" must be indented under it'
        return Unreadable(excerpt, colon.start(), colon.start() + 1, message)

    found = "" if terminal in _LAYOUT else text[at:end]
    literals = sorted(word for word, name in tables().literals.items() if name in terminals)
    first = _FIRST_WORD.match(text, text.rfind("\n", 0, at) + 1)
    if first and (message := _about_first_word(first, at, found, literals, start)):
        return Unreadable(excerpt, *first.span(1), message)

    wants_value = "NUMBER" in terminals and "NAME" in terminals
    if (
        terminal == "NAME"
        and "==" in literals
        and (article := _LAST_THE.search(text, max(0, at - 80), at))
    ):
        message = '"the" cannot stand here; leave it out'
        return Unreadable(excerpt, *article.span(1), message)
    if found == "=" and "==" in literals and not (first and first[1] == "set"):
        message = 'to compare two values, write "==" or "is"'
    elif found == "if" and re.search(r"""asking +("[^"]*"|'[^']*') *\Z""", text[:at][-2100:]):
        message = (
            """a question is one text; choose inside it, as in "{'Up' if low else 'Down'}?\""""
        )
    elif found == "if" and "_NL" not in terminals and _ELSE_ON_THE_LINE.match(text, end):
        message = 'here "if … else" needs brackets, as in: gain (2 if rich else 1) coins'
    elif found in RESERVED_WORDS and "NAME" in terminals and not wants_value:
        message = reserved_message(found)
    elif found.isdigit() and re.search(r"\d\.\Z", text[max(0, at - 2) : at]):
        message = "every number is whole"
    elif found in (")", "]") and not {")", "]"} & set(literals) and not wants_value:
        message = "this bracket was never opened"
    elif found == "," and first and first[1] == "rank":
        message = 'a tie-break follows "then", as in: rank players by points then coins'
    elif found in (",", "and", "then") and "_NL" in terminals:
        message = "put each statement on a line of its own"
    elif (
        not found
        and literals[-3:] == ["this", "you", "your"]
        and not wants_value
        and first
        and first[1] in _EXAMPLES
    ):
        message = f"this needs an amount and a counter, as in: {_EXAMPLES[first[1]]}"
    else:
        wanted = [f'"{word}"' for word in literals if word not in _OPERATORS or "+" not in literals]
        wanted += [words for name, words in _TERMINAL_WORDS.items() if name in terminals]
        wanted = ["a value"] if wants_value else wanted
        shown = found if terminal == "STRING" else f'"{found}"'
        shown = shown if found else _TERMINAL_WORDS[terminal]
        hint = suggest(found, literals) if found.isalpha() and found not in literals else ""
        if not hint and first and first[1] in _EXAMPLES and ":" not in literals:
            hint = f"; this is written as in: {_EXAMPLES[first[1]]}"
        if len(wanted) > 6 or (hint and "_NL" in terminals):
            message = f"{shown} cannot stand here{hint}"
        else:
            message = f"expected {listed(wanted)}, but found {shown}{hint}"
    return Unreadable(excerpt, at, at + max(1, len(found)), message)


def _about_first_word(
    first: re.Match[str], at: int, found: str, literals: list[str], start: StartSymbol
) -> str:
    """The parser often takes a wrong first word for a name, and stumbles only on the next."""
    word = first[1]
    if at == first.start(1):
        if start == "ongoing" and "when" in literals and not suggest(word, literals):
            return 'an ongoing effect holds only rules that begin with "when" or "change"'
        if "kind" in literals and word in _STATEMENT_WORDS:
            return f'"{word}" belongs in a procedure or a trigger; indent it under one'
    elif first.end() <= at and not first.string[first.end() : at].strip():
        rest = first.string[at:].partition("\n")[0]
        # Where a word of the language cannot stand, it is read as the name of a procedure.
        if "(" in literals and "for" in literals:
            if word in ("when", "change"):
                hint = '; to add to a counter, use "gain"' * (word == "change")
                return (
                    f'"{word}" belongs in an ongoing effect, or unindented in a .rules file{hint}'
                )
            if word == "else":
                return '"else" must line up under an "if"'
        if word in RESERVED_WORDS:
            return reserved_message(word) if found in (".", "=") else ""
        if "(" not in literals:
            is_split = literals == [":"] and _REST_OF_A_NAME.match(rest)
            return "a name has no spaces; join its words with _" if is_split else ""
        if found == "=":
            return f'write "let {word} = …" for a new name, or "set {word} to …"'
        if word == "reveal":
            return "write reveal(your hand), or reveal(your hand, rival) to show one player"
        if word == "elif":
            return 'write "else if"'
        if word in _DECLARATION_WORDS:
            return f'"{word}" begins a declaration, which goes unindented in a .rules file'
        return f'no statement begins with "{word}"{_statement_meant(word, rest)}'
    return ""


def _statement_meant(word: str, rest: str) -> str:
    """The parser cannot know which procedures there are, so it goes by the look of the line."""
    values = _ONLY_VALUES.fullmatch(rest)
    if not values and (verb := _SYNONYMS.get(word.lower())):
        return f'; try "{verb}", as in: {_EXAMPLES[verb]}'
    if hint := suggest(word, _STATEMENT_WORDS):
        return hint
    if values:
        return f"; if it is a procedure, write {word}({values[1]})"
    return (
        '; begin with a word such as "gain", "pay" or "move",'
        " or with one of the game's procedures and its values in brackets"
    )


def brackets(text: str) -> Iterator[tuple[int, int | None]]:
    """Where each bracket opens and where, if at all, it closes."""
    opened: list[int] = []
    for match in _STRINGS_COMMENTS_BRACKETS.finditer(text):
        if match[0] in ("(", "["):
            opened.append(match.start())
        elif match[0] in (")", "]") and opened:
            yield opened.pop(), match.start()
    yield from ((opening, None) for opening in opened)
