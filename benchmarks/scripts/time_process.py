"""Run COMMAND..., and print its wall-clock seconds and its peak resident memory in megabytes.

A child's peak memory starts from its parent's, so this small process stands between the benchmark
and the command. The command's standard error is shown only if it fails.
"""

import resource
import subprocess
import sys
import time

KILOBYTES_PER_MEGABYTE = 1024

if __name__ == "__main__":
    start_time = time.perf_counter()
    process = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    elapsed_seconds = time.perf_counter() - start_time
    if process.returncode:
        sys.stderr.buffer.write(process.stderr)
        sys.exit(process.returncode)
    peak_kilobytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
    print(elapsed_seconds, peak_kilobytes / KILOBYTES_PER_MEGABYTE)
