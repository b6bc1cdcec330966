"""Running a server: its settings, its data folder, its log and its administration."""

import warnings

# Importing AsyncSSH names old algorithms, which would put warnings above the server's first words.
warnings.filterwarnings("ignore", ".* is deprecated", UserWarning, r"asyncssh\.")


class HostingError(Exception):
    """The server cannot start, or a request of its host's cannot be met. One line says why."""
