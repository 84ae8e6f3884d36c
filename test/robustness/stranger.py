"""stranger.py UID PID: tries, as that user, every way into the processes of the job that PID launched.

It calls only the sockets that those processes listen on. It prints `calling` once it has called them all,
and then the kinds of thing that it has been given.
"""

import contextlib
import os
import select
import socket
import sys
import time
from pathlib import Path


def family_of(pid: str) -> list[str]:
    children = []
    with contextlib.suppress(OSError):
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return [pid] + [member for child in children for member in family_of(child)]


def descriptors_of(pid: str) -> list[str]:
    try:
        return [f"/proc/{pid}/fd/{number}" for number in os.listdir(f"/proc/{pid}/fd")]
    except OSError:  # a wrapper's child has ended meanwhile
        return []


def listeners_among(descriptors: list[str]) -> list[str]:
    listening = "00010000"
    held = set()
    for link in descriptors:
        with contextlib.suppress(OSError):
            held.add(os.readlink(link))
    rows = [line.split() for line in Path("/proc/net/unix").read_text().splitlines()]
    return [row[7] for row in rows if len(row) == 8 and row[3] == listening and f"socket:[{row[6]}]" in held]


def main() -> None:
    uid, pids = int(sys.argv[1]), family_of(sys.argv[2])
    descriptors = [link for pid in pids for link in descriptors_of(pid)]
    names = listeners_among(descriptors)
    os.setgroups([])
    os.setgid(uid)
    os.setuid(uid)

    gains = set()
    for path in descriptors + [f"/proc/{pid}/mem" for pid in pids]:
        with contextlib.suppress(OSError):
            os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))
            gains.add("memory")
    calls = {}
    for name in names:
        call = socket.socket(socket.AF_UNIX)
        call.connect("\0" + name[1:])
        kind = name.split("/")[1] if "/" in name else "port" if "port" in name else "hand-over"
        with contextlib.suppress(OSError):
            if kind != "status":
                call.send(b"cmd=claim id=1\ncmd=get_my_kvsname\n")
        calls[call] = kind
    print("calling", *sorted(set(calls.values())), flush=True)

    # A port hangs up only when the job ends.
    awaited = [call for call, kind in calls.items() if kind != "port"]
    deadline = time.monotonic() + 15
    while awaited and (ready := select.select(awaited, [], [], max(0, deadline - time.monotonic()))[0]):
        for call in ready:
            awaited.remove(call)
            with contextlib.suppress(ConnectionResetError):
                if call.recv(100):
                    gains.add(calls[call])
    print("got", *sorted(gains) or ["nothing"])


main()
