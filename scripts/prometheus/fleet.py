"""Two services, node_exporter and Prometheus on loopback. check-prometheus.sh runs this.

Prometheus gets the figures in two ways: from the services' files, through node_exporter, and from
their own /metrics. Both must agree with the sum of the services' saved profiles. Every server binds
port 0 and says which port it got, so nothing is asked of a process that this script did not start.
"""

import contextlib
import csv
import json
import os
import re
import subprocess
import time
import urllib.parse
import urllib.request
from pathlib import Path

WORK = Path(os.environ["WORK"])
REQUESTS = [300, 500]
PATIENCE = 60
OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def get(address, path):
    with OPENER.open(f"http://{address}{path}", timeout=PATIENCE) as response:
        return response.read().decode()


def eventually(what, attempt):
    """The first result of `attempt` that is not empty."""
    deadline = time.monotonic() + PATIENCE
    while not (result := attempt()):
        if time.monotonic() > deadline:
            raise SystemExit(f"gave up waiting for {what}")
        time.sleep(0.1)
    return result


class Server:
    """A process that runs until `stack` is closed, with its output in a log."""

    def __init__(self, stack, name, command, **variables):
        self.log = WORK / f"{name}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(command, stdout=log, stderr=log, env=os.environ | variables)
        stack.callback(self.process.wait)
        stack.callback(self.process.kill)
        self.address = self.await_line(r"(?i)listening on.*?(127\.0\.0\.1:[1-9]\d*)\s")[1]

    def await_line(self, pattern):
        def found():
            if self.process.poll() is not None:
                raise SystemExit(f"{self.process.args[0]} has ended:\n{self.log.read_text()}")
            return re.search(pattern, self.log.read_text())

        return eventually(f"{pattern} in {self.log}", found)


def own_figures(services):
    """The csv rows of the sum of the services' profiles, by name and key."""
    folder = WORK / "profiles"
    folder.mkdir()
    for number, service in enumerate(services):
        (folder / f"{number}.json").write_text(get(service.address, "/profile"))
    text = subprocess.check_output([os.environ["VPROF"], "show", folder, "--format", "csv"], text=True)
    return {(row["name"], row["key"]): row for row in csv.DictReader(text.splitlines())}


def compare(prometheus, job, own):
    def query(expression):
        path = "/api/v1/query?" + urllib.parse.urlencode({"query": expression})
        return json.loads(get(prometheus.address, path))["data"]["result"]

    def number(expression):
        return next((float(series["value"][1]) for series in query(expression)), None)

    def agree(what, theirs, ours, holds):
        print(f"{job}: {what}: Prometheus {theirs:g}, vprof {ours:g}")
        if not holds:
            raise SystemExit("they do not agree")

    sizes = f'{{job="{job}",name="response bytes"}}'
    search = f'{{job="{job}",name="latency",key="/search"}}'
    # A report can fall between the probes of one request, so this waits for each of them.
    for name in ["response bytes", "latency"]:
        hits = f'sum(vprof_hits_total{{job="{job}",name="{name}"}})'
        eventually(f"all requests in {job}", lambda: number(hits) == sum(REQUESTS))
    for expression, row, column in [
        (f"sum(vprof_value_count{sizes})", ("response bytes", ""), "count"),
        (f"sum(vprof_value_sum{sizes})", ("response bytes", ""), "sum"),
        (f"sum(vprof_key_hits_total{search})", ("latency", "/search"), "count"),
        (f'sum(vprof_calls_total{{job="{job}",name="service::line"}})', ("service::line", ""), "count"),
    ]:
        theirs, ours = number(expression), float(own[row][column])
        agree(f"{column} of {' '.join(row).strip()}", theirs, ours, theirs == ours)

    for buckets, row, scale in [
        (f"vprof_value_bucket{sizes}", ("response bytes", ""), 1),
        (f"vprof_key_duration_seconds_bucket{search}", ("latency", "/search"), 1e-9),
    ]:
        bounds = sorted(float(series["metric"]["le"]) for series in query(f"sum by (le) ({buckets})"))
        for percent in [50, 90, 99]:
            theirs = number(f"histogram_quantile({percent / 100}, sum by (le) ({buckets}))")
            ours = float(own[row][f"p{percent}"]) * scale
            # Prometheus interpolates, so it can only be asked to find the same bucket.
            low = max(bound for bound in bounds if bound < ours)
            high = min(bound for bound in bounds if bound >= ours)
            agree(f"p{percent} of {' '.join(row).strip()}", theirs, ours, low <= theirs <= high)


def main(stack):
    textfiles = WORK / "textfiles"
    services = [
        Server(
            stack,
            f"service{count}",
            [os.environ["SERVICE"], str(count)],
            VPROF_EVERY="200ms",
            VPROF_OUT=str(textfiles / "service-%p.prom"),
        )
        for count in REQUESTS
    ]
    listen = "--web.listen-address=127.0.0.1:0"
    collect = ["--collector.disable-defaults", "--collector.textfile", f"--collector.textfile.directory={textfiles}"]
    exporter = Server(stack, "node_exporter", ["prometheus-node-exporter", listen, *collect])

    jobs = {"textfile": [exporter], "endpoint": services}
    scrapes = [
        {"job_name": job, "static_configs": [{"targets": [server.address for server in servers]}]}
        for job, servers in jobs.items()
    ]
    # JSON is YAML.
    config = WORK / "prometheus.yml"
    config.write_text(json.dumps({"global": {"scrape_interval": "1s"}, "scrape_configs": scrapes}))
    storage = f"--storage.tsdb.path={WORK / 'tsdb'}"
    prometheus = Server(stack, "prometheus", ["prometheus", listen, f"--config.file={config}", storage])
    prometheus.await_line("ready to receive web requests")

    for service in services:
        service.await_line("the clients are done")
        subprocess.run(["promtool", "check", "metrics"], input=get(service.address, "/metrics").encode(), check=True)
    own = own_figures(services)
    for job in jobs:
        compare(prometheus, job, own)
    if "node_textfile_scrape_error 0" not in get(exporter.address, "/metrics"):
        raise SystemExit(f"node_exporter could not read a file:\n{exporter.log.read_text()}")


with contextlib.ExitStack() as servers:
    main(servers)
