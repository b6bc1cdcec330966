"""The pacing of an SSH connection's socket."""

import asyncssh

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.paced_socket import PacedSocket
from backline_server.ssh import asyncssh_internals

MOST_PACKETS_HELD_BACK = 256


class SshSocket(PacedSocket):
    def __init__(
        self, ssh: asyncssh.SSHServerConnection, share: CpuShare, limits: ClientLimits
    ) -> None:
        super().__init__(asyncssh_internals.transport_of(ssh), ssh, share, limits)
        self._ssh = ssh

    def check_unsent_output(self) -> None:
        super().check_unsent_output()
        if asyncssh_internals.packets_held_back(self._ssh) > MOST_PACKETS_HELD_BACK:
            self.abort()

    def abort(self) -> None:
        self._ssh.abort()

    def _is_closed(self) -> bool:
        return self._ssh.is_closed()
