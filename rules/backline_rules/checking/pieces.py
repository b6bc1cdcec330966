"""Pieces: each copy is an item of its own, and the id that they share stands for any of them."""

from dataclasses import dataclass, replace

from backline_rules import limits
from backline_rules.checking.layers import LayeredItem, generated
from backline_rules.diagnostics import Mistake, Place
from backline_rules.ir.expressions import Const, Expr, Local, Operation, Query
from backline_rules.ir.phrases import words_of
from backline_rules.ir.types import NUMBER, TRUTH


@dataclass(eq=False)
class AnyCopy(Const):
    """`goblin`, where there are several. Its value is the first of them."""

    id: str
    name: str
    copies: Const

    def refusal(self, place: Place) -> Mistake:
        return Mistake(
            place,
            f"there are {len(self.copies.value)} of {self.id}, so say which: {self.id}_1,"
            f' "every {self.id}", or one that was chosen',
        )

    def includes(self, item: Expr) -> Expr:
        return Operation(TRUTH, "in", (item, self.copies))

    def among(self, values: Expr) -> Expr:
        each = Local(self.type, self.id)
        return Query(self.copies.type, each, values, self.includes(each))

    def one_from(self, zone: Expr) -> Expr:
        """As a list. If the zone has none it is the first copy, to be missed in the usual way."""
        type_ = self.copies.type
        found = Operation(type_, "concat", (self.among(zone), Operation(type_, "list", (self,))))
        return Operation(type_, "take", (Const(NUMBER, 1), found))


def count_copies(entry: LayeredItem) -> int:
    """A wrong number counts as 1, and is reported when the fields are read."""
    count = entry.fields["copies"].value if "copies" in entry.fields else 1
    return count if type(count) is int and 0 < count <= limits.LIST_LENGTH else 1


def copies_of(written_id: str, entry: LayeredItem) -> dict[str, LayeredItem]:
    """By their ids."""
    fields = {**entry.fields, "sort": generated(written_id, entry.place)}
    if (count := count_copies(entry)) == 1:
        return {written_id: replace(entry, fields=fields)}
    name = name_of_sort(written_id, entry)
    fields.setdefault("short", generated(name, entry.place))
    return {
        f"{written_id}_{number}": replace(
            entry, fields=fields | {"name": generated(f"{name} {number}", entry.place)}
        )
        for number in range(1, count + 1)
    }


def name_of_sort(written_id: str, entry: LayeredItem) -> str:
    written = entry.fields["name"].value if "name" in entry.fields else ""
    return str(written).strip() or words_of(written_id).strip().capitalize()
