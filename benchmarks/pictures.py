"""The time and size of a page and a report: python benchmarks/pictures.py BOOK...

The first book's PDF includes loading Graphviz. Later formats reuse the PDF's layout. Timing a
report in the browser needs Selenium, Chromium and ChromeDriver, and an idle machine.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from selenium import webdriver

import novel2graph
from novel2graph.output.pictures import draw_summary
from novel2graph.output.report import render_report

LOAD_COUNT = 5
# Returns the milliseconds until the graph is painted, and from a click on an edit until its paint.
MEASURE_SCRIPT = """
const waitForPaint = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
const clickKey = (key) => document.querySelector(`[data-key^="${key}"]`).click();
return (async () => {
  while (!document.querySelector("#people .person")) await waitForPaint();
  await waitForPaint();
  const loadTime = performance.now();
  clickKey("cast:");
  await waitForPaint();
  const start = performance.now();
  clickKey("edit_colour:negative");
  await waitForPaint();
  const editTime = performance.now() - start;
  localStorage.clear();
  return [loadTime, editTime];
})();
"""


def measure_report(html: bytes) -> tuple[float, float]:
    """Return the median seconds to open the report `html`, and to show an edit in it."""
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or "chromium"
    options.arguments.extend(["--headless", "--disable-background-networking"])
    options.arguments.extend(["--window-size=1280,900", *["--no-sandbox"] * (os.geteuid() == 0)])
    service = webdriver.ChromeService(shutil.which("chromedriver") or "chromedriver")
    samples = []
    with tempfile.TemporaryDirectory() as directory, webdriver.Chrome(options, service) as driver:
        (path := Path(directory, "report.html")).write_bytes(html)
        for index in range(LOAD_COUNT):
            driver.get(f"{path.as_uri()}?{index}#mode=correct")
            samples.append(driver.execute_script(MEASURE_SCRIPT))
    load_times, edit_times = zip(*samples, strict=True)
    return median(load_times) / 1000, median(edit_times) / 1000


def main(paths: list[str]) -> None:
    print("book\tformat\tCPU seconds\tkB")
    for path in paths:
        summary = novel2graph.summarise(path)
        for format in ("pdf", "svg", "html"):
            start = time.process_time()
            data = render_report(summary) if format == "html" else draw_summary(summary, format)
            seconds = time.process_time() - start
            print(f"{summary.title}\t{format}\t{seconds:.2f}\t{len(data) // 1000}")
        load_time, edit_time = measure_report(data)
        print(f"The report opens in {load_time:.2f} s and shows an edit in {edit_time:.2f} s")


if __name__ == "__main__":
    main(sys.argv[1:])
