"""A throwaway OpenSSH server on a loopback port."""

import getpass
import os
import shutil
import socket
import subprocess
import time
from contextlib import contextmanager

SSHD = shutil.which("sshd", path=os.environ.get("PATH", "") + ":/usr/sbin")
AVAILABLE = bool(SSHD and shutil.which("ssh") and shutil.which("ssh-keygen"))


@contextmanager
def ssh_server(folder):
    """Yields the port, and a function from a port and a remote command to the client's command."""
    for name in ("host", "client"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / name], check=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    if os.geteuid() == 0:
        os.makedirs("/run/sshd", exist_ok=True)
    settings = {
        "ListenAddress": f"127.0.0.1:{port}",
        "HostKey": folder / "host",
        "AuthorizedKeysFile": folder / "client.pub",
        "PidFile": "none",
        "StrictModes": "no",
        "PasswordAuthentication": "no",
        "KbdInteractiveAuthentication": "no",
    }
    (folder / "sshd_config").write_text("".join(f"{key} {value}\n" for key, value in settings.items()))
    (folder / "known_hosts").write_text("test " + (folder / "host.pub").read_text())

    def client(port, command, terminal=True):
        options = [
            f"UserKnownHostsFile={folder / 'known_hosts'}",
            "HostKeyAlias=test",
            "BatchMode=yes",
            "LogLevel=ERROR",
        ]
        words = [
            "ssh",
            "-F",
            "none",
            "-i",
            str(folder / "client"),
            "-p",
            str(port),
            "-t" if terminal else "-T",
        ]
        return [
            *words,
            *(f"-o{option}" for option in options),
            f"{getpass.getuser()}@127.0.0.1",
            f"LANG=C.UTF-8 {command}",
        ]

    with subprocess.Popen([SSHD, "-D", "-f", folder / "sshd_config"]) as server:
        try:
            for _ in range(200):
                with socket.socket() as probe:
                    if probe.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.05)
            yield port, client
        finally:
            server.terminate()
