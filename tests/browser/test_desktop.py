import re
import signal
import subprocess
import urllib.request

from tests.support.openssh import BACKLINE, Server


def test_a_link_seats_a_guest_whose_reload_keeps_the_seat(server, browsers):
    ann = server.connect("ann", "new", "garage-rock", "--players", "2")
    link = ann.wait_for(r"http://\S+")[0]

    with urllib.request.urlopen(link) as preview:
        assert b"og:title" in preview.read()
    robot = browsers.open(link, user_agent="Mozilla/5.0 (compatible; ChatPreviewBot/1.0)")
    robot.button("Sit down").wait_for()
    assert server.tables("ann")[0]["status"] == "waiting"

    tab = browsers.open(link)
    ticket = tab.wait_for(r"join (\w+-\w+)")[1]
    tab.picture("desktop-table")
    tab.page.keyboard.type("chello from afar\n")
    ann.wait_for("<guest> hello from afar")
    tab.page.reload()
    tab.wait_for(ticket)

    assert tab.page.url == link
    assert ticket not in server.log
    assert tab.page.evaluate("document.cookie") == ""


def test_the_font_fits_the_window(server, browsers):
    tab = browsers.open(server.url)
    for width, height, least in [
        (1920, 1000, (120, 36)),
        (1280, 620, (120, 36)),
        (560, 400, (80, 24)),
    ]:
        tab.page.set_viewport_size({"width": width, "height": height})

        def fits(width=width, height=height):
            grid, rows = tab.grid, tab.rows
            is_filled = (
                0.9 * width < grid["width"] <= width and 0.9 * height < grid["height"] <= height
            )
            return is_filled and "q leave" in rows[-1] and rows[-2].rstrip().endswith("╯")

        tab.until(fits, f"a screen of {width} by {height}")
        assert len(tab.rows[0]) >= least[0]
        assert len(tab.rows) >= least[1]
        tab.picture(f"desktop-{width}")


def choose(tab, words):
    tab.wait_for(words)
    if f"▶ {words}" not in tab.text:
        tab.click(words)
    tab.click(f"▶ {words}")


def test_a_guests_name_lasts_and_a_link_code_joins_the_account_for_good(tmp_path, browsers):
    with Server(tmp_path, "--web", "0") as server:
        tab = browsers.open(server.url)
        choose(tab, "Your name and account")
        choose(tab, "Change your name")
        tab.wait_for("› ")
        tab.page.keyboard.type("Sam\n")
        tab.wait_for("Change your name… +Sam")
        tab.page.goto("about:blank")
        server.wait_for_log("left after")
        tab.page.goto(server.url)
        tab.wait_for(r"Sam \(guest\)")

        code = server.run("bob", "link").stdout.split()[-1]
        choose(tab, "Your name and account")
        choose(tab, "I have a link code")
        tab.wait_for("› ")
        tab.page.keyboard.type(f"{code}\n")
        tab.wait_for("This browser now plays as bob")

        table = server.connect("bob", "new", "tic-tac-toe").table_code()
        tab.page.goto(f"{server.url}#{table}")
        tab.wait_for("bob +you")
        tab.button("Copy the invitation").wait_for()
        tab.picture("desktop-waiting")

        # The page finds its way back by itself, to a process that has never seen it.
        server._command += ["--web", re.search(r":(\d+)", server.url)[1]]
        server.stop(signal.SIGKILL)
        tab.page.get_by_text("The connection is down").wait_for()
        tab.picture("desktop-down")
        server.start()
        tab.page.locator("#notice").wait_for(state="hidden")
        tab.wait_for("bob +you")

        admin = [BACKLINE, "admin", "ban", "bob", "--data", server.data]
        subprocess.run(admin, check=True, capture_output=True)
        tab.page.get_by_text("The host has banned you").wait_for()
        assert code not in server.log
