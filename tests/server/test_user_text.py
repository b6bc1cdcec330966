import pytest

from backline_server.user_text import one_line, suggested_name

# Default_Ignorable_Code_Point, from Unicode's DerivedCoreProperties.txt.
IGNORABLE = """00AD 034F 061C 115F-1160 17B4-17B5 180B-180F 200B-200F 202A-202E 2060-206F 3164
    FE00-FE0F FEFF FFA0 FFF0-FFF8 1BCA0-1BCA3 1D173-1D17A E0000-E0FFF"""


def test_no_default_ignorable_character_is_a_name():
    for span in IGNORABLE.split():
        ends = [int(it, 16) for it in span.split("-")]
        for code in range(ends[0], ends[-1] + 1):
            assert one_line(chr(code)) == "", hex(code)


@pytest.mark.parametrize(
    "blank",
    [
        "",
        " \u3000\xa0",
        "\u2800\u2800",
        "\u0301",
        "\u20dd \u093e",
        "\u3164\u0301",
        "\u200d\ufe0f\u200d",
        "\u115f\u1161",
        "\ufffc\uffff\U0001d159",
    ],
)
def test_text_that_shows_nothing_is_empty(blank):
    assert one_line(blank) == ""
    assert suggested_name(blank) == "guest"


@pytest.mark.parametrize(
    "padded", ["ann\u3164", "\u2800ann", "\u0301ann", "a\u034fnn", "ann \ufe0f", "ann\u200d"]
)
def test_invisible_padding_makes_no_second_name(padded):
    assert one_line(padded) == "ann"


@pytest.mark.parametrize(
    "text",
    [
        "sam🎸",
        "דנה2",
        "❤️",
        "👩🏽‍🎤",
        "नमस्ते",
        "می‌خواهم",
        "한글",
        "ㅠㅠ",
        "⠁⠝⠝",
        "( ͡° ͜ʖ ͡°)",
        "葛\U000e0100",
    ],
)
def test_text_that_can_be_seen_is_kept(text):
    assert one_line(text) == text


def test_a_long_name_is_cut_without_a_loose_joiner():
    assert suggested_name("fourteen chars👩\u200d🎤") == "fourteen chars👩"
