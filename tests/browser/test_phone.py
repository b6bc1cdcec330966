import re

from tests.browser.tabs import PHONE, UPRIGHT


def test_a_phone_goes_from_the_lobby_to_the_end_of_a_game_by_taps(server, browsers):
    tab = browsers.open(server.url, PHONE)
    tab.tap("Tic-tac-toe")
    tab.wait_for("▶ Tic-tac-toe")
    tab.tap("▶ Tic-tac-toe")
    tab.wait_for("▶ Play against bots")
    tab.button("enter").tap()
    tab.wait_for("▶ Start")
    tab.picture("phone-form")
    tab.tap("▶ Start")

    for _ in range(9):
        before = tab.wait_for(r"(?s).*(Your move|Final standings).*")
        if "Final standings" in before[0]:
            break
        tab.tap("enter")
        tab.until(lambda shown=before[0]: tab.text != shown, "the move")

    tab.wait_for("Final standings")
    tab.picture("phone-standings")
    grid = tab.grid
    assert (grid["x"] >= 0, grid["y"] >= 0) == (True, True)
    assert grid["x"] + grid["width"] <= tab.button("esc").bounding_box()["x"]
    assert tab.page.evaluate("document.activeElement.inputMode") == "none"


def test_a_phone_is_told_to_turn_and_then_chats_and_sleeps(server, browsers):
    ann = server.connect("ann", "new", "chess")
    tab = browsers.open(ann.wait_for(r"http://\S+")[0], UPRIGHT)
    tab.page.get_by_text("Turn your phone sideways").wait_for()
    tab.picture("phone-upright")

    tab.page.set_viewport_size(PHONE["viewport"])
    tab.page.locator("#upright").wait_for(state="hidden")
    ticket = tab.wait_for(r"[A-Z]{4,}-\w{8}")[0]
    tab.button("chat").tap()
    tab.wait_for("Say:")
    # As an on-screen keyboard does it: a whole word at once, and no keys.
    tab.page.keyboard.insert_text("ça va?")
    tab.picture("phone-chat")
    tab.button("Send").tap()
    ann.wait_for(re.escape("<guest> ça va?"))
    tab.page.locator("#line").wait_for(state="hidden")

    # After a sleep, the socket looks open and carries nothing.
    tab.page.evaluate("""() => {
        const send = WebSocket.prototype.send;
        WebSocket.prototype.send = function () {
            this.send = () => {};
            WebSocket.prototype.send = send;
        };
    }""")
    with tab.page.expect_websocket():
        tab.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
    ann.press("cstill there?\r")
    tab.wait_for("still there")
    assert ticket in tab.text
