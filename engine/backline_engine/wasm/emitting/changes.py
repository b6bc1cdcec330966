"""Compiles the instructions that change the position, as `closures/steps/` does."""

from backline_engine.closures.steps.log import discloses
from backline_engine.runtime.layout import REFUSED, REVEALED
from backline_engine.wasm import abi
from backline_engine.wasm.emitting import loops, values
from backline_engine.wasm.emitting.expressions import Address, Compiler
from backline_engine.wasm.emitting.values import Value
from backline_engine.wasm.emitting.wat import (
    after,
    assign,
    const,
    either,
    entry,
    in_words,
    leave,
    length,
    load,
    op,
    select,
    store,
    when,
)
from backline_rules.ir import expressions as ex
from backline_rules.ir import instructions as ir
from backline_rules.ir.types import NUMBER, TRUTH, Per
from backline_rules.ir.walk import may_refuse, named_in, variables_in

_TAKES = {"these": abi.TAKE_THESE, "top": abi.TAKE_TOP, "entry": abi.TAKE_ENTRY}
_STORED = {"public": abi.STORED_IN_PUBLIC, "copied": abi.STORED_AS_COPY}


class Changes:
    """For the instruction at one position. It takes expressions as the checker made them."""

    def __init__(self, compiler: Compiler, at: int) -> None:
        self._c, self._at, self._body, self._tables = compiler, at, compiler.body, compiler.tables
        self._compiled, self._simplified = self._tables.compiled, self._tables.simplified
        self._refuse = leave(REFUSED - at)

    def value(self, expr: ex.Expr) -> Value:
        return self._c.value(self._simplified(expr))

    def needed(self, expr: ex.Expr) -> Value:
        return values.needed(self._body, self.value(expr))

    def test(self, condition: ex.Expr) -> str:
        return self._c.test(self._simplified(condition))

    def kept(self, name: ex.Local, value: Value) -> str:
        """`value` as the slot of `name` holds it."""
        if name not in self._compiled.liveness.secretive:
            value = values.plain(self._body, value)
        return values.at_rest(self._body, value).code

    def cards_in(self, expr: ex.Expr) -> str:
        value = self.value(expr)
        return self._body.call("cards_in", value.code, value.depth)

    def _held(self, value: Value) -> tuple[str, Value]:
        hold, held = self._body.held(value.code)
        return hold, value.given_by(held)

    def _address(self, place: ex.Read) -> tuple[str, Address]:
        simple = self._simplified(place)
        assert isinstance(simple, ex.Read)
        first, bytes_on = self._c.address(simple)
        hold, held = self._body.held(bytes_on) if bytes_on else ("", None)
        return hold, Address(first, held)

    def assign(self, instruction: ir.Assign) -> str:
        target, given, body = instruction.target, instruction.value, self._body
        if isinstance(target, ex.Local) and target in self._tables.slots.counters:
            assert isinstance(given, ex.Operation)
            return store(self._tables.address(target), self.needed(given.operands[0]).code)
        if isinstance(target, ex.Read) and target.variable.zone:
            return self._fill(target, given)
        value = self.value(given)
        if not (isinstance(target, ex.Read) and target.variable.secret):
            value = self._made_plain(instruction, value)
        if isinstance(target, ex.Local):
            is_checked = isinstance(
                self._simplified(given), ex.Local | ex.Const | ex.Read | ex.Printed
            )
            if target.type == NUMBER and not is_checked:
                value = self._within_limits(None, value)
            return store(self._tables.address(target), self.kept(target, value))
        if target.variable.type == NUMBER:
            value = self._within_limits(target, value, self._simplified(given))
        elif target.variable.type == TRUTH and not target.variable.secret:
            value = values.needed(body, value, "beyond")
        hold_value, value = self._held(value)
        hold, address = self._address(target)
        if not isinstance(target.type, Per):
            return hold_value + hold + self._store(target.variable, address, value.code)
        loop = loops.over_fixed(body, range(target.type.size))
        each = Address(address.first, op("add", address.bytes_on or 0, in_words(loop.entry.code)))
        return hold_value + hold + loop.run(self._store(target.variable, each, value.code))

    def _made_plain(self, instruction: ir.Assign, value: Value) -> Value:
        liveness, target = self._compiled.liveness, instruction.target
        if target in liveness.secretive:
            return value
        # Acting as a player shows nobody who it is, unless it is for a turn.
        is_turn = isinstance(self._compiled.code[self._at + 1], ir.MarkTurn)
        if (is_turn or not instruction.until) and liveness.may_be_secret(instruction.value):
            hold, value = self._held(value)
            shown = self._body.do("show_card", value.code, abi.NOTHING)
            value = value.given_by(after(hold + shown, value.code))
        return values.plain(self._body, value)

    def _store(self, variable: ex.Variable, at: Address, value: str, on_old: bool = False) -> str:
        if not variable.secret:
            return store(at.first, value, at.bytes_on or 0)
        how = _STORED.get(self._compiled.secret_values.knowledge(self._at), abi.STORED_AS_GUESS)
        place = self._tables.variable(variable)
        return self._body.do("store_secret", place, at.code, value, how, on_old)

    def _high(self, counter: ex.Read) -> Value | None:
        """A player's upper limit may be a formula, and it is worked out for that player."""
        if (high := counter.variable.high) is None:
            return None
        setup, inside = "", self._c
        if counter.owner and counter.owner is not ex.YOU and counter.variable.owner == "player":
            setup, inside = self._c.naming({ex.YOU: self.value(counter.owner)})
        most = inside.needed(self._simplified(high))
        return most.given_by(after(setup, most.code))

    def _within_limits(
        self, counter: ex.Read | None, value: Value, given: ex.Expr | None = None
    ) -> Value:
        body, variable = self._body, counter and counter.variable
        if variable and not variable.high and getattr(given, "value", None) == variable.initial:
            return value
        setup, value = self._held(value)
        number = values.bounded(body, values.needed(body, value))
        kept, plainly = body.local(), body.local()
        setup += assign(plainly, number.code) + assign(kept, value.code)
        if counter and (high := self._high(counter)):
            hold, most = body.held(high.code)
            is_over = op("gt_s", plainly, most)
            if counter.variable.extra_is_lost:
                setup += hold + when(is_over, assign(kept, most) + assign(plainly, most))
            else:
                setup += hold + body.fail_if(is_over)
        if variable and variable.low is not None:
            setup += body.fail_if(op("lt_s", plainly, variable.low))
        return Value(after(setup, kept), may_be_hidden=value.may_be_hidden)

    def adjust(self, instruction: ir.Adjust) -> str:
        body, counter, how = self._body, instruction.counter, instruction.how
        if isinstance(counter, ex.Local):
            both = (self.needed(it).code for it in (counter, instruction.amount))
            total = Value(op("add" if how == "gain" else "sub", *both), 0, abi.NOTHING, abi.VEIL)
            return store(self._tables.address(counter), values.bounded(body, total).code)
        variable, held, number = counter.variable, body.local(), body.local()
        code, address = self._address(counter)
        hold, amount = self._held(self.needed(instruction.amount))
        code += hold
        if variable.secret and may_refuse(instruction):
            code += body.do("look", self._tables.variable(variable), address.code)
        change = select(op("gt_s", amount.code, 0), amount.code, 0) if how == "pay" else amount.code
        before = f"(call $plain {address.content})" if variable.secret else address.content
        code += assign(held, before)
        code += assign(number, op("add" if how == "gain" else "sub", held, change))
        may_rise = how != "pay" and (amount.high > 0 if how == "gain" else amount.low < 0)
        with body.maybe():
            if may_rise and (high := self._high(counter)):
                hold, most = body.held(high.code)
                capped = assign(number, select(op("gt_s", held, most), held, most))
                over = when(
                    op("gt_s", number, most), capped if variable.extra_is_lost else self._refuse
                )
                code += when(op("gt_s", number, held), hold + over)
        low = (variable.low or 0) if how == "pay" else variable.low
        if low is not None and (how != "gain" or amount.low < 0):
            is_short = op("and", op("lt_s", number, low), op("lt_s", number, held))
            code += when(is_short, self._refuse if how == "pay" else assign(number, low))
        result = values.bounded(body, Value(number, 0, abi.NOTHING, abi.VEIL))
        return code + self._store(variable, address, result.code, on_old=True)

    def _fill(self, target: ex.Read, given: ex.Expr) -> str:
        zone, count = target.variable, target.type.size if isinstance(target.type, Per) else 1
        hold, address = self._address(target)
        cards = self.needed(given).code
        if cards == const(abi.EMPTY) and count == 1 and not zone.secret:
            return hold + self._store(zone, address, cards)
        place, hidden_by = self._tables.variable(zone), self._tables.entering(self._at)
        is_filled = self._body.call("fill", place, address.code, count, cards, hidden_by)
        return hold + when(op("eqz", is_filled), self._refuse)

    def transfer(self, instruction: ir.Transfer) -> str:
        source, target, what = instruction.source, instruction.target, instruction.what
        if code := self._add_one(instruction):
            return code
        tables, body, liveness = self._tables, self._body, self._compiled.liveness
        code, from_ = self._address(source) if source else ("", Address(0, None))
        hold, to = self._address(target) if target else ("", Address(4, None))
        into_place = target is not None and not target.variable.zone
        how = abi.Transfer(
            how=_TAKES[instruction.how] if what else abi.TAKE_ALL,
            source=tables.variable(source.variable) if source else 0,
            target=tables.variable(target.variable) if target else 0,
            is_on_top=instruction.on_top,
            is_named=bool(what and instruction.how == "these" and not liveness.may_be_secret(what)),
            is_private_pick=self._at in self._compiled.hider.privacy.picks,
            hidden_by=0 if into_place else tables.entering(self._at),
        )
        given, taken = self.needed(what).code if what else 0, body.local()
        moved = body.call("transfer", tables.data.add(how), from_.code, to.code, given)
        code += hold + assign(taken, moved) + when(op("eqz", taken), self._refuse)
        return code + self._place(target, to, taken) if target and into_place else code

    def _add_one(self, instruction: ir.Transfer) -> str:
        match instruction, instruction.what and self._simplified(instruction.what):
            case (
                ir.Transfer(source=None, target=ex.Read(variable=zone) as target, on_top=False),
                ex.Operation(name="list", operands=[card]),
            ) if zone.zone and not (zone.secret or self._compiled.liveness.may_be_secret(card)):
                code, number = self._held(values.at_rest(self._body, self._c.needed(card)))
                hold, address = self._address(target)
                if zone.capacity is not None:
                    hold += when(op("ge_u", length(address.content), zone.capacity), self._refuse)
                is_group = zone.zone == "group"
                return code + hold + self._body.do("add_card", address.code, number.code, is_group)
        return ""

    def _place(self, place: ex.Read, address: Address, taken: str) -> str:
        """Puts a card that was dealt into a single value. With none, a number starts again."""
        body, variable, card = self._body, place.variable, self._body.local()
        none = variable.initial if variable.type == NUMBER else abi.NOTHING
        code = assign(card, either(length(taken), entry(taken, 0), none))
        if variable.type == NUMBER:
            number = f"(call $plain {card})"
            if variable.low is not None:
                code += body.fail_if(op("lt_s", number, variable.low))
            if high := self._high(place):
                code += body.fail_if(op("gt_s", number, high.code))
        return code + self._store(variable, address, card)

    def shuffle(self, instruction: ir.Shuffle) -> str:
        hold, address = self._address(pile := instruction.pile)
        return hold + self._body.do("shuffle", self._tables.variable(pile.variable), address.code)

    def roll(self, instruction: ir.Roll) -> str:
        body, result, privacy = self._body, instruction.result, self._compiled.hider.privacy
        hold, faces = self._held(self.needed(instruction.faces))
        count = self.needed(instruction.times).code if instruction.times else 1
        among = faces.code if result in privacy.locals else const(0)
        if result in privacy.locals and not privacy.is_public(instruction.faces):
            among = body.call("candidates", self._tables.private(privacy.of_local(result)))
        rolled = faces.given_by(body.call("roll", faces.code, count, among))
        value = rolled if instruction.times else rolled.entry(entry(rolled.code, 0))
        return hold + store(self._tables.address(result), self.kept(result, value))

    def reveal(self, instruction: ir.Reveal) -> str:
        body, what, cards = self._body, instruction.what, self._body.local()
        if isinstance(what, ex.Read) and what.variable.is_secret_value:
            code, address = self._address(what)
            count = what.type.size if isinstance(what.type, Per) else 1
            code += assign(cards, body.call("secrets_as_cards", address.code, count))
        else:
            code = assign(cards, self.cards_in(what))
        secrets = [it for it in variables_in(what) if it.secret]
        if secrets and all(it.zone for it in secrets):
            code += body.do("detach", cards)
        if not instruction.to:
            return code + body.do("reveal", cards, abi.NOTHING)
        seats = loops.over_list(body, self.needed(instruction.to))
        return code + seats.run(body.do("reveal", cards, values.needed(body, seats.entry).code))

    def say(self, instruction: ir.Say) -> str:
        code = self._disclosure(instruction)
        if not self._compiled.is_watchable:
            return code
        # To work out its words must change nothing.
        registers = [abi.in_state("exposed"), abi.in_run("has_peeked"), abi.in_run("fuel")]
        kept = {it: self._body.local() for it in registers}
        unpaid = self._body.unpaid
        with self._body.maybe():
            seat = self.needed(instruction.only_to).code if instruction.only_to else abi.NOTHING
            line = self._body.do("watch_line", self.needed(instruction.text).code, seat)
        self._body.unpaid = unpaid
        before = "".join(assign(local, load(it)) for it, local in kept.items())
        afterwards = "".join(store(it, local) for it, local in kept.items())
        return code + when(load(abi.in_run("is_watched")), before + line + afterwards)

    def _disclosure(self, instruction: ir.Say) -> str:
        """What the line does to a game although nobody reads its log."""
        if not discloses(instruction, liveness := self._compiled.liveness):
            return ""
        code = store(exposed := abi.in_state("exposed"), op("or", load(exposed), REVEALED))
        if instruction.only_to:
            hold, seat = self._held(self.needed(instruction.only_to))
            told = filter(liveness.may_be_secret, named_in(instruction.text))
            code += hold + "".join(
                self._body.do("show", self.cards_in(it), seat.code) for it in told
            )
        return code

    def before(self) -> str:
        """What the others learn, or can no longer tell, as play comes to this instruction."""
        tables, body, code = self._tables, self._body, ""
        blurs = self._compiled.secret_values.blurs.get(self._at, ())
        for variable, is_yours in sorted(blurs, key=lambda it: (tables.address(it[0]), it[1])):
            slots, size = tables.layout.all_slots(variable), 4 * tables.layout.width(variable)
            place, first = tables.variable(variable), tables.slots.at(slots.start)
            every, you = (
                body.do("blur", place, first, first + 4 * len(slots)),
                load(tables.address(ex.YOU)),
            )
            own = op("add", op("mul", you, size), first)
            yours = body.do("blur", place, own, op("add", own, size))
            code += when(op("eq", you, abi.NOTHING), every, yours) if is_yours else every
        for name in self._compiled.hider.privacy.shown_by(self._compiled.code[self._at]):
            code += body.do("show", self.cards_in(name), abi.NOTHING)
        return code
