import pytest

from backline_rules.content.toml_file import TomlFile
from backline_rules.diagnostics import File

TEXT = '''\
# price = "a decoy" [a.b]
when = 2024-01-02 03:04:05.6
"quoted.key" = 'it has # no comment'
[ a . "b c" ]  # a heading
list = [
  1,  # one
  [2, { deep.er = "x, y]" }],
]
long = """
one \\
   two\\t"three" """
raw = \'\'\'
four\'\'\'
[[many]]
n = 1
[[many]]
n = -22
[many.inner]
n = true
'''
FILE = TomlFile(File("f", "f", TEXT))


def written(place):
    return TEXT[slice(*place.find())]


@pytest.mark.parametrize(
    ("keys", "key", "value", "line"),
    [
        (("when",), "when", "2024-01-02 03:04:05.6", 2),
        (("quoted.key",), '"quoted.key"', "'it has # no comment'", 3),
        (("a", "b c", "list", 0), "1", "1", 6),
        (("a", "b c", "list", 1, 1, "deep", "er"), "er", '"x, y]"', 7),
        (("many", 1, "n"), "n", "-22", 17),
        (("many", 1, "inner", "n"), "n", "true", 19),
        (("a", "b c", "absent"), '"b c"', '"b c"', 4),
    ],
)
def test_each_key_and_value_is_found_where_it_is_written(keys, key, value, line):
    assert written(FILE.place(*keys)) == key
    assert written(FILE.value_place(*keys)) == value
    assert FILE.place(*keys).line == line


@pytest.mark.parametrize(("key", "word"), [("long", "two"), ("long", "three"), ("raw", "four")])
def test_a_word_in_a_string_is_found_past_escapes_and_joined_lines(key, word):
    excerpt = FILE.excerpt("a", "b c", key)
    start = excerpt.text.index(word)

    assert written(excerpt.place(start, start + len(word))) == word
