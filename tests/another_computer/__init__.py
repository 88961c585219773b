"""A stand-in for another computer: other vector units, another maths library and a fused `uniform`."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def environment(scratch):
    """The variables that start a process on it. The maths library needs Linux and a C compiler."""
    variables = {
        "ATEN_CPU_CAPABILITY": "default",
        "MKL_CBWR": "COMPATIBLE",
        "NUMBA_CPU_NAME": "generic",
        "NUMBA_NUM_THREADS": "1",
        "GLIBC_TUNABLES": "glibc.cpu.hwcaps=-FMA,-FMA4,-AVX2",
        "PYTHONPATH": os.pathsep.join([str(HERE), *filter(None, [os.environ.get("PYTHONPATH")])]),
    }
    if sys.platform == "linux" and shutil.which("cc"):
        library = scratch / "libm_off.so"
        subprocess.run(
            ["cc", "-shared", "-fPIC", "-o", library, HERE / "libm_off.c", "-ldl", "-lm"], check=True
        )
        variables["LD_PRELOAD"] = str(library)
    return variables
