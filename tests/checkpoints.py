"""Makes a process halt before each step that could be torn, until the killer lets it go on.

The steps are its uses of the study's files, its writes to the store and the processes it starts.
"""

import os
import socket
import sqlite3
import sys
import threading

ADDRESS = "KILLER_ADDRESS"
PHASES = ("start", "choice", "store", "dispatch", "solve", "collection", "export")

_FILE_EVENTS = {"open", "os.mkdir", "os.remove", "os.rename"}
_WATCHED = (".results", "ledger")
# By the innermost of these functions that is under way.
_PHASE_OF = {
    "Coordinator.run": "choice",
    "Dispatcher.dispatch": "dispatch",
    "Coordinator._collect": "collection",
    "write_results": "export",
}


def in_a_worker():
    if "coolfront.execution.worker" in sys.orig_argv:
        _halt("solve", "start")
        _watch_files("solve")


def in_a_coordinator():
    connect = sqlite3.connect

    def trace(statement):
        if (verb := statement.split()[0]) in ("INSERT", "UPDATE", "DELETE", "COMMIT", "COMMIT;"):
            _halt("store", verb)

    def traced(database, **options):
        connection = connect(database, **options)
        connection.set_trace_callback(None if database == ":memory:" else trace)
        return connection

    sqlite3.connect = traced
    _watch_files(None)


def _watch_files(phase):
    def hook(event, arguments):
        is_watched = event in _FILE_EVENTS and any(part in str(arguments[0]) for part in _WATCHED)
        if is_watched or event == "subprocess.Popen":
            _halt(phase, event)

    sys.addaudithook(hook)


def _halt(phase, step):
    if threading.current_thread() is not threading.main_thread():
        return
    callers, frame = [], sys._getframe()
    while frame := frame.f_back:
        if frame.f_globals.get("__name__", "").startswith("coolfront."):
            callers.append(frame.f_code.co_qualname)
    phase = phase or next((_PHASE_OF[name] for name in callers if name in _PHASE_OF), "start")
    with socket.socket(socket.AF_UNIX) as killer:
        killer.connect(os.environ[ADDRESS])
        killer.sendall(f"{os.getpid()} {phase} {step} in {' < '.join(callers)}".encode())
        killer.recv(1)
