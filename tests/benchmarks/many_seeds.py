"""The example of docs/policies.md in a process of its own, for the sake of its peak memory. Prints JSON."""

import json
import re
import resource
import sys
import time

from ..helpers.notebooks import ROOT

if __name__ == "__main__":
    example = re.search(
        r"```python\n(.*?)```", (ROOT / "docs/policies.md").read_text(encoding="utf-8"), re.S
    )[1]
    example, names = example.replace("range(64)", sys.argv[1]), {}
    exec(example.replace("range(1200)", "range(2)"), {})  # imports, and loads the compiled code
    began = time.perf_counter()
    exec(example, names)
    seconds, steps = time.perf_counter() - began, int(sum(names["returns"]).sum())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(json.dumps({"run_s": seconds, "ns_per_step": seconds / steps * 1e9, "peak_mb": peak / 1e6}))
