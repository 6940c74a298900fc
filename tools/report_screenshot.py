"""Remakes docs/images/report.png from the demo: `.venv/bin/python -m tools.report_screenshot`. Needs Chromium."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
PICTURE = ROOT / "docs" / "images" / "report.png"


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        subprocess.run([sys.executable, "-m", "addon", "demo", "--out", scratch], cwd=ROOT, check=True)
        PICTURE.parent.mkdir(exist_ok=True)
        browser = [os.environ.get("CHROMIUM", "chromium"), "--headless", f"--user-data-dir={Path(scratch, 'profile')}"]
        flags = ["--hide-scrollbars", "--window-size=1500,1000", "--virtual-time-budget=10000"]
        flags += ["--disable-background-networking", "--disable-component-update"]
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            flags.append("--no-sandbox")  # The sandbox refuses to run as root, as in a container.
        page = Path(scratch, "report.html").as_uri()
        subprocess.run([*browser, *flags, f"--screenshot={PICTURE}", page], check=True, capture_output=True)


if __name__ == "__main__":
    main()
