import pytest

from backline import library
from backline.workshop import snapshots
from tests.support.dicey import write
from tests.support.shipped import FOLDERS, with_scenarios


@pytest.mark.parametrize("name", FOLDERS)
def test_every_item_and_the_playthrough_match_their_snapshots(name):
    kept = snapshots.read(FOLDERS[name])

    assert kept
    if differences := snapshots.compare(with_scenarios(name), kept).differences:
        advice = "If this is what you meant, run: make snapshots"
        pytest.fail("\n".join([*differences, advice]), pytrace=False)


@pytest.mark.slow
def test_changing_one_gig_changes_that_gigs_snapshot_alone(tmp_path):
    manifest = 'format = 1\ngame = "garage-rock"\n'
    mod = write(tmp_path / "mod", {"mod.toml": manifest, "a.toml": "gig.spin_city.fans = 99"})

    differences = snapshots.compare(library.load_with_scenarios(mod), {}).differences

    assert {it.split()[0] for it in differences} - {"playthrough"} == {"gig.spin_city"}


MANY = {f"card.c{number}": f"Card {number}\nIn play" for number in range(60)}


def files_in(folder):
    return {path.name: path.read_text() for path in folder.rglob("*.ambr")}


def test_many_snapshots_get_a_file_each_and_an_edit_touches_only_its_own(tmp_path):
    assert snapshots.write(tmp_path, MANY) == tmp_path / "__snapshots__" / "content"
    before = files_in(tmp_path)
    edited = {**MANY, "card.c1": "Edited"}
    del edited["card.c2"]

    snapshots.write(tmp_path, edited)

    after = files_in(tmp_path)
    assert len(before) == 60
    assert {it for it in before if before[it] != after.get(it)} == {"card.c1.ambr", "card.c2.ambr"}
    assert snapshots.read(tmp_path) == edited


@pytest.mark.parametrize(
    ("first", "then", "names"),
    [({"a": "A"}, MANY, ["content.ambr"]), (MANY, {"a": "A"}, ["a.ambr"])],
)
def test_a_folder_keeps_the_layout_that_it_began_with(tmp_path, first, then, names):
    snapshots.write(tmp_path, first)

    snapshots.write(tmp_path, then)

    assert (list(files_in(tmp_path)), snapshots.read(tmp_path)) == (names, then)


def test_names_that_are_long_or_differ_only_in_case_are_all_kept(tmp_path):
    awkward = MANY | {name: name for name in ("card.C1", "card." + "é" * 300, "card." + "é" * 301)}

    snapshots.write(tmp_path, awkward)

    assert snapshots.read(tmp_path) == awkward
    assert "card.C1.ambr" not in files_in(tmp_path)
