def test_wait_prints_the_code_once_it_is_your_move(server):
    waiting = server.talk("wren", "wait")
    server.wait_for_log("'wren' came from")
    assert waiting.process.poll() is None

    code = server.talk(
        "wren", "new", "tic-tac-toe", "--bots", "1", "--level", "random"
    ).table_code()

    assert (waiting.exit_status(), waiting.text) == (0, f"{code}\n")


def test_ctrl_c_ends_a_wait_in_a_terminal(server):
    waiting = server.connect("wynn", "wait")
    server.wait_for_log("'wynn' came from")

    waiting.press("\x03")

    assert waiting.exit_status() == 1
    assert "You have stopped waiting." in waiting.text


def test_a_guest_is_told_why_they_cannot_wait(server):
    done = server.run("wilma", "wait", guest=True)

    assert (done.returncode, done.stdout) == (1, "")
    assert "without an SSH key" in done.stderr
