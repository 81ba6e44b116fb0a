#!/usr/bin/env python3
"""Builds the hotspot space with Lathe and with Kernel Tuner, and holds Lathe to the public counts and the T4 schema.

Needs `pip install kernel_tuner`. docs/tuning.md says what the folder holds.
"""
import argparse
import json
import os
import pathlib
import statistics
import subprocess
import sys
import tempfile
import time


def kernel_tuner(path):
    """Prints the count. The time is that of the construction alone."""
    from kernel_tuner.searchspace import Searchspace

    space = json.loads(path.read_text())["ConfigurationSpace"]
    # Python evaluates the lists, as Kernel Tuner's own reader has it do.
    params = {parameter["Name"]: eval(parameter["Values"]) for parameter in space["TuningParameters"]}
    start = time.perf_counter()
    built = Searchspace(params, [condition["Expression"] for condition in space["Conditions"]], 1024)
    print(json.dumps({"valid": built.size, "seconds": time.perf_counter() - start}))


def measure(command):
    """The command's JSON, with the wall time and the peak memory of its whole process."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        output = process.stdout.read()
        usage = os.wait4(process.pid, 0)[2]
    return {"seconds": time.perf_counter() - start, "megabytes": usage.ru_maxrss * 1024 / 1e6} | json.loads(output)


def check_t4(lathe, folder):
    import jsonschema

    schema = json.loads((folder / "schema/T4-results-schema.json").read_text())
    with tempfile.TemporaryDirectory() as scratch:
        written = pathlib.Path(scratch) / "t4.json"
        for recording in (folder / "spaces/convolution_A100.json.gz", *(folder / "t4").iterdir()):
            subprocess.run([lathe, "tune", recording, "--t4", written], stdout=subprocess.DEVNULL, check=True)
            jsonschema.validate(json.loads(written.read_text()), schema)
            print(f"{recording.name} as T4 passes the schema")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lathe", help="the lathe executable")
    parser.add_argument("folder", type=pathlib.Path)
    parser.add_argument("--peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    hotspot = options.folder / "t1/bat/hotspot-CAFF.json"
    if options.peer:
        return kernel_tuner(hotspot)

    def count(path):
        return measure([options.lathe, "tune", path, "--count", "--json"])

    rounds = [(count(hotspot), measure([sys.executable, __file__, *sys.argv[1:], "--peer"])) for _ in range(5)]
    if any(ours["valid"] != theirs["valid"] for ours, theirs in rounds):
        sys.exit(f"The counts differ: {rounds[0]}")
    for key, target in (("seconds", 10), ("megabytes", 2)):
        ours, theirs = (statistics.median(pair[side][key] for pair in rounds) for side in (0, 1))
        print(f"{key}: Lathe {ours:.3g}, Kernel Tuner {theirs:.3g}, ratio {theirs / ours:.1f}, target {target}")

    counts = json.loads((options.folder / "t1-counts.json").read_text())
    for name, expected in counts.items():
        found = count(options.folder / "t1" / name)
        if any(found.get(key) != expected[key] for key in ("valid", "cartesian")):
            sys.exit(f"{name}: expected {expected}, found {found}")
    print(f"All {len(counts)} counts match")
    check_t4(options.lathe, options.folder)


if __name__ == "__main__":
    main()
