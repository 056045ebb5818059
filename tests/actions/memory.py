from concurrent.futures import ThreadPoolExecutor, wait

import psutil


def measure_peak_memory_growth(pid, work):
    """Return the peak increase in the resident memory of `pid`, in bytes, while `work` runs."""
    process = psutil.Process(pid)
    before = peak = process.memory_info().rss
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(work)
        while wait([running], timeout=0.005).not_done:
            peak = max(peak, process.memory_info().rss)
        running.result()
    return peak - before
