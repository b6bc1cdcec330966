"""The language, as the patterns from which `generated.py` writes games."""


def _ways(text):
    return [it.strip() for it in text.replace("\n", ";").split(";") if it.strip()]


def _blocks(text):
    return text.strip().split("\n\n")


MANIFEST = """
format = 1
name = "Generated"
players = [2, 3]
option.size = { values = [3, 4], default = 3 }
"""
ITEMS = """
[card]
ant = { value = 1, color = "red", tags = [1, 2], friend = "bee", act = "gain 1 points" }
bee = { value = -2, tags = [], act = "pay 2 coins\\ndeal 1 from deck to your hand" }
cat = { value = 3, tags = [3, 3, 0], friend = "ant", act = "choose n from 1..3\\npay n coins" }
dog = { value = 0, act = "effect_of(this)", power = "change f_bonus by this.value + 2" }
elk = { value = 7, act = "roll n from 1..2\\ngain n tally", power = "when ping: gain 1 points" }
[unit]
imp = { copies = 3 }
orc = { copies = 2 }
[town]
ash = { column = 1, row = 1, links = ["fir"] }
fir = { column = 3, row = 2 }
oak = { column = 5, row = 1 }
yew = { column = 7, row = 3 }
[road]
high = { ends = ["fir", "oak"], length = 4 }
low = { ends = ["ash", "oak"], length = 2 }
back = { ends = ["ash", "oak"] }
[cell.b3]
remove = true
"""
GRIDS = _ways("4 by 4; 4 by 5, with diagonals; 4 by 4, hexagonal; size by size")
TEAMS = _ways("define team = your role; define team = your mark % 2; define team = you")
TABLE = """
kind card:
    value: number
    tags: list of number = [5]
    friend: card = nothing
    act: effect = ""
    power: ongoing effect = ""
piece unit
grid cell is <grid>
map town
link road joins town
each player has:
    points: number
    coins: number from 0 to 9, starting at 3<seen>
    stock: number from -2 to 4 + count(your tools), extra is lost
    mark: number<seen>
    flag: truth<seen>
    role: card<seen>
    target: player<seen>
    hand: group of card<seen>
    down: pile of card<seen>
    dice: pile of number<seen>
    army: group of unit<seen>
    tools: group of card, in force, holding 3
    counts: number per card<seen>
each card has:
    uses: number<hidden>
each unit has:
    damage: number
each cell has:
    owner: player
    guard: unit
the table has:
    deck: pile of card<top>
    row: pile of card
    bag: group of card<hidden>
    stacks: pile of card per 1..2<hidden>
    numbers: group of number
    order: pile of player<hidden>
    spots: pile of cell
    towns: pile of town
    supply: group of unit
    picked: card<hidden>
    tally: number
    slots: number per 1..3
    matrix: number per card per 0..1
    lit: truth
scripted seat robot "Robot" if count(players) == 2
<team>
event ping(n: number)
to set_up:
    add (every card) * 4 to deck
    shuffle deck
    add every unit to supply
    add players to order
    add [1, 2, 2, -3] to numbers
    add [a1, b2, c1] to spots
    deal 3 from deck to row
    deal 2 from deck to bag
    for each p in seats:
        deal 1 from deck to p.role
        deal 2 from deck to p.hand
        deal 1 from deck to p.down
        add [2, 5] to p.dice
        move first(supply) from supply to p.army
        set p.target to next(p)
    set picked to ant
to play:
    repeat 20 times:
        for each p in players:
            turn of p: act
"""

ANY = _ways(
    """num; num; num; card; card; card; player; truth; text; cell; town; unit; num*; card*"""
)
PLACES = {
    "zone": _ways(
        """your hand; your hand; <player>.hand; <pile>; <pile>; <pile>; bag; your tools"""
    ),
    "pile": _ways(
        "deck; deck; row; row; your down; <player>.down; stacks[1]; stacks[<num> % 2 + 1]"
    ),
    "counter": _ways("""points; coins; coins; stock; mark; tally; <player>.coins; <player>.stock
        <player>.mark; your counts[<card>]; <card>.uses; <unit>.damage; slots[<num> % 3 + 1]
        matrix[<card>][1]"""),
    "per": _ways("slots; your counts; <player>.counts; matrix[<card>]"),
    "spot": _ways("your role; <player>.role; picked"),
    "way": _ways("<cell*>; every cell where cell.owner is nothing; f_open; f_toll; f_climb"),
    "route": _ways("<town*>; [high, low]; every road; f_fare"),
    "secret": _ways(
        "<zone>; <spot>; your mark; your flag; your counts; first(2, <pile>); your dice"
    ),
}
LEAVES = {
    "num": _ways("""0; 1; 1; 2; 2; 3; (-1); (-7); 5; 12; size; 40000; 999999999; points; coins
        stock; tally; mark; <counter>; count(<zone>); <card>.value"""),
    "truth": _ways("true; false; lit; your flag; next(you).flag; (<num> > 1); (<card> is ant)"),
    "card": _ways(
        "ant; bee; cat; dog; elk; your role; picked; first(row); first(your hand); first(deck)"
    ),
    "player": _ways("you; you; next(you); players[1]; last(seats); your target; first(order)"),
    "text": _ways('''"a"; ""; "red"; "{tally}"; "{you} é"; picked.name; "{row}"; "{your flag}"'''),
    "cell": _ways("a1; b2; c3; c1; d4; first(spots)"),
    "town": _ways("ash; fir; oak; yew"),
    "unit": _ways("imp_1; imp_2; orc_1; first(your army); last(supply)"),
    "num*": _ways("numbers; your dice; (1..3); [2, 2, -1]; cat.tags; (0..stock)"),
    "card*": _ways("<zone>; <zone>; <zone>; (every card); [ant, ant, bee]; [<card>]"),
    "player*": _ways("players; seats; order; [you]; [p.target for each p in players]"),
    "cell*": _ways("(every cell); spots; [a1, b1, c1, c2]; [<cell>]"),
    "town*": _ways("(every town); towns; [ash, oak]"),
    "unit*": _ways("supply; your army; (every unit); (every imp)"),
    "num**": _ways("[[1, 0], [0, 1], [-1, -1]]; [<num*>, <num*>]"),
}
OF_ANY_TYPE = _ways("""<E> if <truth> else <E>; <E> if <truth> else <E>; first(<E*>); last(<E*>)
    <E*>[1]; <E*>[<num> % 2 + 1]; next(<E>, <E*>)""")
OF_ANY_LIST = _ways("""[<E>]; [<E>, <E>, <E>]; <E*> + <E*>; <E*> - <E*>; <E*> * (<num> % 4)
    first(<num>, <E*>); distinct(<E*>); reversed(<E*>); turned(<E*>, <num>); merged(<E**>)
    starting_with(<E>, <E*>); every <x:E> in <_E*> where <truth>; <E*> if <truth> else []
    every <x:E> in <_E*> ordered by <num>; [<E> for each <x:T> in <_T*>]
    every <x:E> in <_E*> where <truth> ordered by <num> then <num>
    [<E> for each <x:T> in <_T*> where <truth>]""")
EXPRESSIONS = {
    "num": _ways("""<num> + <num>; <num> - <num>; <num> * <num>; <num> / <num>; <num> % <num>
        -<num>; <num> / 2; <num> % -3; min(<num>, <num>); max(<num>, <num>); min(<num*>)
        max(<num*>); sum(<per>); max(<per>); count(<per>); copies(0, <per>); sum(<num*>)
        count(<T*>); copies(<T>, <T*>); position(<T>, <T*>)
        sum(<num> for each <x:T> in <_T*> where <truth>); max(<num> for each <x:T> in <_T*>)
        <card>.value; <counter>; f_bonus(<num>); <player>.f_bonus(<num>); <cell>.column
        pairs(<num*>, <card*>, f_suits); distance(<cell>, <cell>); distance(<cell*>, <cell*>, <way>)
        distance(<town>, <town>); distance(<town>, <town*>, <route>); longest_path(<route>)
        longest_path(first(5, <cell*>)); copies(imp, <unit*>); count(regions(<cell*>))"""),
    "truth": _ways("""<num> < <num>; <num> <= <num>; <num> > <num>; <num> >= <num>; <T> is <T>
        <T> is not <T>; <T*> == <T*>; <T> in <T*>; <T> not in <T*>; <T*> is empty; not <truth>
        <T*> is not empty; <truth> and <truth>; <truth> or <truth>; <card> is nothing
        any(<truth> for each <x:T> in <_T*>); all(<truth> for each <x:T> in <_T*> where <truth>)
        <unit> is imp; orc in <unit*>; <unit>.sort is <unit>.sort; f_suits(<num>, <card>)
        any(<truth*>); <num> in <per>; matrix[<card>] == matrix[ant]
        <player>.flag; <player> is nothing"""),
    "text": _ways("""<text> + <text>; <text> * (<num> % 3); join(<T*>, <text>); <card>.name
        paint(<text>, "red"); paint(<text>, <card>); paint(<text>, <player>); <card>.glyph
        join([<T>], ""); "{tally:coin|coins} {picked:short} {numbers}\""""),
    "card": _ways(
        """<card> if <truth> else nothing; <card>.friend; <player>.role; first(<zone>)
        first(f_cards(<num>))"""
    ),
    "player": _ways("next(<player>); <player>.target; <cell>.owner; robot"),
    "unit": _ways("<cell>.guard; first(<player>.army); <unit>.sort"),
    "cell": _ways("""cell(<num>, <num>); step(<cell>, <num>, <num>); step(<cell>, [0, 1])
        beside(<cell>, <num>)"""),
    "num*": _ways("<num>..<num> % 9; <num> % 5..3; <card>.tags; [n for each n in <per>]"),
    "card*": _ways(
        "f_cards(<num>); <player>.f_cards(<num>); <zone>; every card where card.value > 0"
    ),
    "cell*": _ways("""neighbours(<cell>); neighbours(<cell*>); steps(<cell>, <num**>)
        ray(<cell>, 1, <num> % 2); ray(<cell>, 0, 1, <cell*>); rays(<cell>, <num**>, <way>)
        reachable(<cell>, <num>); reachable(<cell>, <way>); reachable(<cell*>, <way>, <num>)
        merged(lines(<cell*>, <num> % 2 + 2)); merged(regions(<cell*>))
        last(regions(<cell*>, <way>))"""),
    "town*": _ways("""neighbours(<town>); reachable(<town>, <route>); reachable(<town>, <num>)
        merged(regions(<town*>, <route>)); reachable(<town*>, <route>, <num>)"""),
}
FORMULAS = [
    "define f_open(<c:cell>: cell) = <c>.owner is nothing or <c>.row > tally",
    "define f_toll(<c:cell>: cell) = <c>.column - stock",
    "define f_climb(<c:cell>: cell, <d:cell>: cell) = <d>.row - <c>.row + 1",
    "define f_fare(r: road) = r.length + stock",
    "define f_suits(<n:num>: number, <c:card>: card) = <truth>",
    "define f_cards(<n:num>: number) = <card*>",
    "open define f_bonus(<n:num>: number) = <num>",
]
RULES = [
    ["to effect_of(<c:card>: card):\n    <block>"],
    ["when ping(<n:num>) if <truth>:\n    <block>", "when ping(<n:num>):\n    <block>"],
    [
        "to again(<n:num>: number, <c:card*>: list of card):\n"
        "    if <n> <= 0 or <n> > 3: stop\n    <block>\n"
        "    again(<n> - 1, <card*>)\n    <block>"
    ],
    _ways("rank players by points then <num>; rank teams by points; rank players by <truth>"),
    _ways("worth = points + <num>; change f_bonus(<n:num>) by <n> if lit"),
]
STATEMENTS = _ways("""gain <num> <counter>; lose <num> <counter>; pay <num> <counter>; pay 1 coins
    set <counter> to <num>; set tally to <num>; set tally to <num>; set lit to <truth>
    set your flag to <truth>; set <spot> to <card>; set your target to <player>; clear <spot>
    clear <counter>; clear <zone>; set slots to <num>; clear your counts; clear stacks
    set <cell>.owner to <player>; set <cell>.guard to <unit>; set <zone> to <card*>
    set spots to <cell*>; set towns to <town*>; set numbers to <num*>; set your dice to <num*>
    set order to <player*>; require <truth> because "no"; require <truth> because "no"
    add <card> to <zone>; add <card*> to <zone>; add <card> onto <pile>; add <num> to your dice
    move <zone> to <zone>; move <zone> onto <pile>; move entry(1) from <pile> to <zone>
    remove entry(<num> % 2 + 1) from <pile>; deal <num> % 4 from <pile> to <zone>
    deal 1 from <pile> onto <pile>; deal 1 from <pile> to <spot>; deal 1 from your dice to <counter>
    deal 1 from order to your target; move first(2, your hand) from your hand to <zone>
    move first(1, row) from row to <zone>; remove first(1, bag) from bag; shuffle <pile>
    shuffle your dice; shuffle order; move first(1, supply) from supply to your army
    move your army to supply; reveal(<secret>); reveal(<secret>, <player>)
    reveal(<secret>, <player*>); reveal(p.role for each p in players); tell <player> "{your hand}"
    say "{you}"; do <card>.act; do <card>.act if possible; announce ping(<num>)
    again(<num> % 3, <card*>); let <v:T> = <_T>; let <v:T*> = <_T*>; let <v:num> = <_num>
    roll <v:num> from <_num*>; roll <v:card> from <_card*>; roll <_num> % 3 <v:num*> from 1..3
    choose <v:num> from <_num*>; choose <v:card> from <_card*> where <truth>
    may choose <v:card> from <_card*>; choose <v:player> from <_player*>
    choose <v:unit> from <_unit*>; choose <v:cell> from <_cell*>
    choose 0..2 <v:unit*> from <_unit*>
    choose <_num> % 3 <v:card*> from <_card*>; choose 0..2 <v:num*> from <_num*> where <truth>""")
STATEMENTS += _blocks("""
choose <v:card> from your hand
move <v> from your hand to <zone>

choose 0..2 <v:card*> from your hand
move <v> from your hand to <zone>

choose <v:card> from <_card*>
set <spot> to <v>

choose <v:num> from 0..2
gain <v> <counter>

roll <v:num> from 1..3
set <counter> to <v> + <num>

let <v:T> = <_T>
choose one:
    on "On": say "{<v>}"

let <v:T*> = <_T*>
choose one:
    on "On": say "{<v>}"

let <v:num> = <_num>
gain <num> <v>
set tally to <v>

let <v:card*> = <_card*>
set <v> to <card*>
set <zone> to <v>
""")
BLOCKS = 2 * _blocks("""
if <truth>:
    <block>

if <truth>:
    <block>
else:
    <block>

for each <x:T> in <_T*> where <truth>:
    <block>

for each <x:card> in <_card*>:
    <block>

repeat <num> % 3 times:
    <block>

while coins > 1:
    lose 2 coins
    <block>

as <player>:
    <block>

turn of <player>:
    <block>

as each of players:
    choose <v:card> from every card
    set your role to <v>
    <block>

as each of <_player*>:
    if <truth>:
        <block>

choose one:
    <entry>
    <entry>

choose one:
    <entry>
    else <id> "Else" if <truth>:
        <block>
    else:
        <block>
""") + _ways("""if <truth>: stop; end the game; end the game in victory for <player>
    end the game in defeat for <player*>; end the game in victory because "{tally} {row}\"""")
ENTRIES = _blocks("""
<id> "Move":
    <block>

<id> "Move":
    <block>
    <block>

<id> "Move" if <truth>:
    <block>

<id> "Move" for each <x:card> in <_card*>:
    <block>

<id> "Move" for each <x:num> in <_num*>, <y:card> in <_card*> where <truth>:
    <block>

<id> "Move" for each <x:unit> in <_unit*>, <y:unit> in <_unit*>:
    <block>
""")
SUBMENU = """<id> "Move":
    turn of you:
        choose one:
            <entry>"""
"""Look-ahead stops at a turn, so one entry that breaks the rules does not spoil the others."""
