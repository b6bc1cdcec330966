import csv
import datetime
import zipfile
from pathlib import Path

import openpyxl
import pytest
import tomli
from typer.testing import CliRunner

import backline
from backline.cli import app
from backline.workshop.sheets import grid
from backline.workshop.sheets.files import write_sheets
from backline.workshop.sheets.importing import plan_import
from backline.workshop.sheets.rows import kind_named
from tests.support.market import FRUIT, write_market
from tests.support.shipped import GAMES

GAME_FRUIT = Path("market/fruit.toml")


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_market(
        tmp_path, blank="", dear="[fruit.apple]\nprice = 5\n", bare="[fruit.plum]\nremove = true\n"
    )


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False)


def imported(text, *options, into="market", name="sheet.csv"):
    Path(name).write_bytes(text.encode())
    return run("import", name, "--into", into, *options)


def imported_rows(rows, merged=(), **formats):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for area in merged:
        book.active.merge_cells(area)
    for cell, number_format in formats.items():
        book.active[cell].number_format = number_format
    book.save("book.xlsx")
    return run("import", "book.xlsx", "--into", "market")


def fruit(folder="market"):
    return tomli.loads(Path(folder, "fruit.toml").read_text(encoding="utf-8-sig")).get("fruit")


@pytest.mark.parametrize("name", ["fruit.csv", "fruit.tsv", "all.xlsx"])
@pytest.mark.parametrize("into", ["market", "blank"])
def test_a_round_trip_changes_nothing(name, into):
    assert run("export", "market", name).exit_code == 0

    assert run("import", name, "--into", into).output.startswith("No changes")
    assert GAME_FRUIT.read_text() == FRUIT
    assert [it.name for it in Path("blank").iterdir()] == ["mod.toml"]


@pytest.mark.parametrize("name", GAMES)
def test_a_round_trip_changes_nothing_in_a_shipped_game(name):
    game = backline.load(name)
    for kind in (it for it in game.program.kinds.values() if not it.is_generated):
        write_sheets(path := Path(f"{kind}.csv"), [kind])
        assert plan_import(path, game, None).files == {}


@pytest.mark.parametrize("name", ["fruit.csv", "all.xlsx"])
def test_an_exported_row_makes_the_item_again(name):
    run("export", "market", name)
    GAME_FRUIT.write_text("[fruit.apple]\nprice = 1\n")

    assert "fruit.plum: added" in run("import", name, "--into", "market").output
    assert fruit() == tomli.loads(FRUIT)["fruit"]
    assert 'eaten = """\nif coins > 0:\n    gain 2 coins\n"""\n' in GAME_FRUIT.read_text()


def test_text_like_a_formula_is_exported_as_text():
    run("export", "market", "all.xlsx")
    run("export", "market", "fruit.csv")

    headings, _, cells = openpyxl.load_workbook("all.xlsx")["fruit"].rows
    plum = {heading.value: cell for heading, cell in zip(headings, cells, strict=True)}
    assert (plum["name"].value, plum["name"].data_type) == ('=Plum, "purple"', "s")
    assert (plum["price"].value, plum["ripe"].value) == (-2, True)
    _, plum = csv.DictReader(Path("fruit.csv").read_text().splitlines(keepends=True))
    assert [plum[it] for it in ("name", "price", "sizes", "text", "short", "glyph")] == [
        *('\'=Plum, "purple"', "-2", "'-1, 4", "'+2 coins", "''-ish", "'@")
    ]


@pytest.mark.parametrize("start, newline", [("", "\n"), ("\ufeff", "\r\n")])
def test_only_the_changed_values_change_in_the_file(start, newline):
    GAME_FRUIT.write_bytes((start + FRUIT.replace("\n", newline)).encode())

    result = imported('id,price,sizes,ripe,eaten\napple,3,"1, 5",yes,"gain 1 coins\ngain 2 coins"')

    added = 'ripe = true\neaten = """\ngain 1 coins\ngain 2 coins\n"""\n'
    expected = FRUIT.replace("price = 1", "price = 3")
    expected = expected.replace("2, # large\n]\n", f"5, # large\n]\n{added}")
    assert GAME_FRUIT.read_bytes() == (start + expected.replace("\n", newline)).encode()
    assert "fruit.apple: price 1 → 3\n" in result.output


def test_a_dry_run_only_lists_the_changes():
    assert "price 1 → 3\nWould write 1 change" in imported("id,price\napple,3", "--dry-run").output
    assert GAME_FRUIT.read_text() == FRUIT


@pytest.mark.parametrize(
    "text",
    [
        "id,price,ripe,best_in,demand\napple,3,true,summer,winter = 2",
        "\ufeffid;price;ripe;best_in;demand\r\napple;3,0;WAHR;summer;winter: 2\r\n",
        "id\tprice\tripe\tbest_in\tdemand\rapple\t$3.00\tTRUE\tSummer\t{ winter = 2 }\r",
        "sep=;\nFruit, by id;;\n\n; ID ;Price;RIPE;Best in;Demand;# mine\n;;\n"
        ';# Cheap ones\n; Apple\xa0; +3 ;Yes; "summer" ;Winter 2;ask about this\n;;;\n',
    ],
)
def test_sheets_as_people_save_them_give_the_same_result(text):
    imported(text, into="blank")

    apple = {"price": 3, "ripe": True, "best_in": "summer", "demand": {"winter": 2}}
    assert fruit("blank") == {"apple": apple}


def test_a_workbook_may_have_merged_titles_and_merged_values():
    rows = [["Fruit"], [], ["id", "price", "name"], ["Old"], ["apple", 4.0, 1999], ["fig"]]
    rows[-1] += [None, "Fig"]

    imported_rows(rows, merged=["A1:C1", "A4:C4", "B5:B6"])

    assert fruit()["fig"] == {"price": 4, "name": "Fig"}
    assert (fruit()["apple"]["price"], fruit()["apple"]["name"]) == (4, "1999")


def test_an_exported_csv_file_may_be_saved_as_a_workbook():
    run("export", "market", "fruit.csv")

    rows = csv.reader(Path("fruit.csv").read_text().splitlines(keepends=True))

    assert imported_rows(rows).output.startswith("No changes")


def test_a_formula_gives_the_result_that_was_saved_with_it():
    imported_rows([["id", "price"], ["apple", "=1+2"]])
    with zipfile.ZipFile("book.xlsx") as old, zipfile.ZipFile("saved.xlsx", "w") as new:
        for name in old.namelist():
            part = old.read(name).replace(b"<v></v>", b"<v />")
            new.writestr(name, part.replace(b"<v />", b"<v>2.9999999999999996</v>"))

    assert "price 1 → 3" in run("import", "saved.xlsx", "--into", "market").output


@pytest.mark.parametrize(
    "cell, number_format, cause",
    [
        (datetime.date(2024, 3, 4), "d-mmm", "the spreadsheet has made a date"),
        (0.5, "0%", "the spreadsheet has made a percentage"),
        ("#NAME?", "General", "this cell shows the error #NAME?"),
        ("=1+2", "General", "this formula has no result"),
    ],
)
def test_a_cell_that_lost_what_was_typed_is_named(cell, number_format, cause):
    result = imported_rows([["id", "name"], ["apple", cell]], B2=number_format)

    assert f'book.xlsx: sheet "Sheet", row 2, column B (name): {cause}' in result.output


@pytest.mark.parametrize(
    "text, message",
    [
        ("id,price\napple,2\nplum,2.5", 'row 3, column B (price): "2.5" is not a whole number'),
        ('id,copies\napple,"1,000"', "nothing between the thousands"),
        ("id,price\napple,", "row 2, column B (price): this cell is empty"),
        ("id,price\napple,2\nplum,10", "row 3, column B (price): price cannot be more than 9"),
        ("id,eaten\napple,gain 1 cions", 'column B (eaten): no counter is called "cions"'),
        ('id,eaten\napple,"gain 1 coins\ngain"', "row 2, column B (eaten): "),
        ("id,best_in\napple,wintr", 'column B (best_in): no season is called "wintr"; did you'),
        ("id,demand\napple,3", "write each season and then its value"),
        ("id,name\napple,a\x1bb", "column B (name): text cannot hold the control character"),
        ("id,copies\napple,1000", "row 2, column B (copies): the box is too small"),
        ("id,copies\nfig,1", "row 2, column A (id): fruit.fig also needs price"),
        ("id,prise\napple,2", 'row 1, column B: no fruit has a "prise"; did you mean "price"?'),
        ("id,price,Price\napple,2,3", "column C: price is also in column B"),
        ("id,price\napple,2,3", "row 2, column C: this column has no heading"),
        ("id,price\napple,2\nAPPLE,3", "row 3, column A (id): apple is also in row 2"),
        ("id,price\napple,2\n,3", "row 3, column A (id): this row has no id"),
        ("id,price\nblood orange,2", '"blood orange" is not an id'),
        ('id,name\napple,"Red\nplum,Blue', "row 2: a cell that begins with a quote"),
        ("name,price\nApple,2", 'no row has the heading "id"'),
        ("id,name\nfig,Fig", "nothing says which kind"),
        ("id,price" + "\n" * grid.ROWS + "apple,2", "this is too large"),
    ],
    ids=lambda it: it[:30],
)
def test_a_mistake_names_its_place_and_writes_nothing(text, message):
    result = imported(text)

    assert message in result.output
    assert result.exit_code == 1
    assert GAME_FRUIT.read_text() == FRUIT


def test_a_file_that_cannot_be_read_is_refused():
    Path("old.csv").write_bytes("id,name\napple,Äpfel".encode("cp1252"))
    with zipfile.ZipFile("big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("sheet.xml", bytes(grid.UNPACKED_BYTES + 1))

    assert "CSV UTF-8" in run("import", "old.csv", "--into", "market").output
    assert "too large" in run("import", "big.xlsx", "--into", "market").output
    assert "cannot be read" in run("import", "none.csv", "--into", "market").output
    assert "not a workbook" in imported("id,price", name="text.xlsx").output
    assert "must be an .xlsx" in imported("", name="sheet.ods").output
    assert "not the folder of a game" in imported("id", into="garage-rock").output


def test_a_mod_gets_only_what_differs_from_the_layers_beneath():
    imported("id,price,copies\napple,5,3\nplum,-2,2\nfig,1,2", "--mod", "dear", into="blank")

    assert fruit("blank") == {"apple": {"copies": 3}, "fig": {"price": 1}}
    assert GAME_FRUIT.read_text() == FRUIT


def test_a_value_that_goes_back_to_the_games_leaves_the_mod():
    imported("id,price\napple,1", into="dear")

    assert Path("dear/fruit.toml").read_text() == ""


@pytest.mark.parametrize(
    "text",
    [
        "[fruit.apple]\nprice = 5 # why\n",
        "[fruit.apple]\n# why\nprice = 5\n",
        "# why\n[fruit.apple]\nprice = 5\n",
        "[fruit.apple]\nprice = 5\n# why\n",
        "# why\nfruit.apple.price = 5\n",
        "[fruit]\napple = { price = 5 } # why\n",
    ],
)
def test_going_back_to_the_games_value_keeps_comments(text):
    Path("dear/fruit.toml").write_text(text)

    imported("id,price\napple,1", into="dear")

    assert "# why" in Path("dear/fruit.toml").read_text()
    assert fruit("dear") in (None, {"apple": {}}, {"apple": {"price": 1}})


def test_a_row_does_not_bring_back_what_a_mod_removes():
    assert (
        "fruit.plum is left out" in imported("id,price\nplum,3", "--kind=fruit", into="bare").output
    )
    assert fruit("bare") == {"plum": {"remove": True}}


def test_a_new_effect_with_the_old_text_is_pointed_out_and_imports_once():
    sheet = "id,eaten,text\nplum,gain 9 coins,+2 coins"

    assert "a new effect and its old text" in imported(sheet, into="blank").output
    assert imported(sheet, into="blank").output.startswith("No changes")


def test_a_failed_write_leaves_every_file_as_it_was(monkeypatch):
    book = openpyxl.Workbook()
    for name, row in (("Fruits", ["apple", "Pippin"]), ("season", ["summer", "High summer"])):
        book.create_sheet(name).append(["id", "name"])
        book[name].append(row)
    book.save("book.xlsx")
    before, room = sorted(Path("market").iterdir()), [None]

    def fill_the_disk(file):
        if not room:
            raise OSError(28, "No space left on device")
        room.pop()

    monkeypatch.setattr("os.fsync", fill_the_disk)

    assert "No space left" in run("import", "book.xlsx", "--into", "market").output
    assert (sorted(Path("market").iterdir()), GAME_FRUIT.read_text()) == (before, FRUIT)


def test_a_csv_file_needs_one_kind():
    assert "give --kind: season or fruit" in run("export", "market", "all.csv").output
    assert 'did you mean "fruit"' in run("export", "market", "all.csv", "--kind", "friut").output
    assert "season (2)" in run("export", "market", "all.csv", "--kind", "season").output


def test_export_keeps_the_file_that_it_replaces():
    Path("fruit.csv").write_text("id,price\napple,9\n")

    assert "now fruit.old.csv" in run("export", "market", "fruit.csv").output
    assert "old" not in run("export", "market", "fruit.csv").output
    assert Path("fruit.old.csv").read_text() == "id,price\napple,9\n"


@pytest.mark.parametrize("name", ["Market - Fruit (1)", "fruit copy", "Fruit - Copy", "fruit 2"])
def test_a_download_or_a_copy_is_known_by_its_kind(name):
    assert kind_named(name, list(backline.load("market").program.kinds.values())).name == "fruit"


@pytest.mark.parametrize("written", ["Apple\u200b", '"=Plum, ""purple"""'])
def test_a_row_may_give_an_items_name_or_a_pasted_id(written):
    result = imported(f"id,price\n{written},9\n")

    assert result.exit_code == 0
    assert fruit()["apple" if "Apple" in written else "plum"]["price"] == 9


def test_a_sheet_among_the_pictures_counts_towards_the_limit():
    run("export", "market", "all.xlsx")
    with zipfile.ZipFile("all.xlsx", "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/media/sheet.xml", bytes(grid.UNPACKED_BYTES))

    assert "too large" in run("import", "all.xlsx", "--into", "market").output
