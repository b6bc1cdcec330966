"""The pacing of an SSH connection's socket."""

from collections.abc import Callable

import asyncssh

from backline_server.limits.cpu_share import CpuShare
from backline_server.limits.defaults import ClientLimits
from backline_server.limits.paced_socket import PacedSocket
from backline_server.ssh import asyncssh_internals

MOST_PACKETS_HELD_BACK = 256


class SshSocket(PacedSocket):
    def __init__(
        self,
        ssh: asyncssh.SSHServerConnection,
        share: CpuShare,
        limits: ClientLimits,
        is_not_ssh: Callable[[bytes], bool],
    ) -> None:
        """`is_not_ssh` is given the first bytes."""
        super().__init__(asyncssh_internals.transport_of(ssh), ssh, share, limits)
        self._ssh = ssh
        self._is_not_ssh: Callable[[bytes], bool] | None = is_not_ssh

    def data_received(self, data: bytes) -> None:
        is_not_ssh, self._is_not_ssh = self._is_not_ssh, None
        if is_not_ssh and is_not_ssh(data):
            self.abort()
        else:
            super().data_received(data)

    def check_unsent_output(self) -> None:
        super().check_unsent_output()
        if asyncssh_internals.packets_held_back(self._ssh) > MOST_PACKETS_HELD_BACK:
            self.abort()

    def abort(self) -> None:
        self._ssh.abort()

    def _is_closed(self) -> bool:
        return self._ssh.is_closed()
