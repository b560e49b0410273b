"""`vprof watch` in a tmux server of this script's own. check-watch.sh runs this."""

import contextlib
import os
import re
import signal
import subprocess
import time
from pathlib import Path

WORK = Path(os.environ["WORK"])
PATIENCE = 60


def tmux(*arguments):
    command = ["tmux", "-u", "-f", os.devnull, "-S", WORK / "tmux", *arguments]
    return subprocess.check_output(command, encoding="utf-8")


def press(*keys):
    tmux("send-keys", *keys)


def expect(what, holds):
    """Waits until the screen matches a regular expression or passes a test, and gives the screen."""
    deadline = time.monotonic() + PATIENCE
    while True:
        screen = tmux("capture-pane", "-p")
        if re.search(holds, screen, re.M) if isinstance(holds, str) else holds(screen):
            print(f"ok: {what}")
            return screen
        if time.monotonic() > deadline:
            raise SystemExit(f"failed: {what}\n{screen}")
        time.sleep(0.05)


def probes(screen):
    return re.findall(r"^(\S.*?) +(?:value|key|time) +[\d,.]+ ", screen, re.M)


def start_service(stack):
    variables = {"VPROF_EVERY": "200ms", "VPROF_OUT": str(WORK / "service.json")}
    service = subprocess.Popen([os.environ["SERVICE"]], stdout=subprocess.DEVNULL, env=os.environ | variables)
    stack.callback(service.wait)
    stack.callback(service.kill)
    return service


def start_watch():
    """Gives the process id. The shell prints the terminal's modes before it and whenever it stops."""
    press("clear; stty -g; sh -c 'echo $$ >pid; exec \"$VPROF\" watch service.json --last 2s'", "Enter")
    expect("it starts", "q quit")
    return int((WORK / "pid").read_text())


def expect_restored(how, status):
    expect(f"{how} leaves the alternate screen", lambda screen: "q quit" not in screen)
    press('echo "status $?"; stty -g', "Enter")
    screen = expect(f"{how} gives the status {status}", rf"^status {status}\n[0-9a-f:]{{20}}")
    modes = re.findall(r"^[0-9a-f:]{20,}$", screen, re.M)
    state = tmux("display-message", "-p", "#{alternate_on} #{cursor_flag}").strip()
    if len(modes) != 2 or modes[0] != modes[1] or state != "0 1":
        raise SystemExit(f"failed: {how} restores the terminal ({state})\n{screen}")


def check_keys():
    expect("it shows a window with a history", r"(?s)^last [12]\.\d\d s.*^latency +key +[\d,.]+ .*[▁-█]{3}")
    press(*"ssssss")
    expect("s sorts by name", lambda screen: "probe▲" in screen and probes(screen) == sorted(probes(screen)))
    press("r")
    expect("r reverses", lambda screen: "probe▼" in screen and probes(screen) == sorted(probes(screen))[::-1])
    press("/", *"LATENxx", "BSpace", "C-h", "Enter")
    expect("/ filters", lambda screen: probes(screen) == ["latency"])
    press("Enter")
    expect("Enter opens the keys", r"(?s)peak.*KEYS latency.*/search")
    press("Escape")
    expect("Esc goes back", "Enter open")
    press("Escape")
    expect("Esc clears the filter", lambda screen: len(probes(screen)) > 5)
    press("/", *"bytes", "Enter", "Enter")
    expect("Enter opens a distribution", r"(?s)response bytes.*values +count +share.*█")
    press("Enter", "a")
    expect("a shows all time", "^all time")

    press("p")
    paused = expect("p pauses", "PAUSED")
    for _ in range(5):
        written = (WORK / "service.json").stat().st_mtime_ns
        expect("the service goes on", lambda _: (WORK / "service.json").stat().st_mtime_ns != written)
    rows = lambda screen: re.findall(r"^response bytes.*", screen, re.M)
    expect("the figures stand still", lambda screen: rows(screen) == rows(paused))
    press("p")
    expect("p resumes", lambda screen: rows(screen) != rows(paused))
    press("a")

    for columns, lines in [(3, 2), (50, 8)]:
        tmux("resize-window", "-x", str(columns), "-y", str(lines))
    expect("a narrow screen keeps names and rates", r"^probe▼ +hits/s(?!.*where)")
    tmux("resize-window", "-x", "140", "-y", "40")
    expect("a wide screen has every column", "history +where")


def main(stack):
    tmux("new-session", "-d", "-x", "140", "-y", "40", "-c", WORK, "HISTFILE= PS1='$ ' sh -i")
    stack.callback(tmux, "kill-server")
    start_watch()
    expect("it waits for the file", "waiting for service.json")
    first = start_service(stack)
    check_keys()

    first.kill()
    expect("it says when the writer is quiet", rf"service \(pid {first.pid}\) has gone quiet")
    expect("the hits leave the window", "no report in this window")
    second = start_service(stack)
    expect("it says when the writer has restarted", rf"restarted: service \(pid {second.pid}\)")

    press("C-z")
    expect_restored("Ctrl-Z", r"\d+")
    press("fg", "Enter")
    expect("it draws again after fg", r"^response bytes")
    press("q")
    expect("q quits", lambda screen: "q quit" not in screen)

    # The script stops at once, and the shell then takes the terminal.
    press("clear; stty -g; sh -c '\"$VPROF\" watch service.json; true'", "Enter")
    expect("it starts in a script", "q quit")
    press("C-z")
    expect_restored("Ctrl-Z in a script", r"\d+")
    press("fg", "Enter")
    expect("it draws again in the script", "q quit")
    press("q")
    expect("q ends the script", lambda screen: "q quit" not in screen)

    start_watch()
    press("q")
    expect_restored("q", 0)
    start_watch()
    press("C-c")
    expect_restored("Ctrl-C", 130)
    for number in [signal.SIGTERM, signal.SIGHUP]:
        os.kill(start_watch(), number)
        expect_restored(number.name, 128 + number)


with contextlib.ExitStack() as processes:
    main(processes)
