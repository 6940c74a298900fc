"""A page's scripts are joined into one scope, where a browser finds a missing name only when its line runs."""

import re
import subprocess

import addon
from support import ROOT

# TypeScript's codes for a name that is undefined, defined twice, or used before its definition.
NAME_ERRORS = r"TS(?:2304|2552|2300|2393|2451|2448|2449): (.*)"
# Every current browser has it, but Debian 12's TypeScript is older.
NEWER_THAN_TYPESCRIPT = {"Cannot find name 'DecompressionStream'."}


def script_of(page):
    return re.search(r'<script type="module">(.*?)</script>', page.read_text(encoding="utf-8"), re.DOTALL)[1]


def test_every_script_is_on_a_page_and_every_name_is_defined_once(stage, tsc):
    stage.floor()
    addon.bake().write(stage.folder)
    script = script_of(stage.folder / "report.html")
    for asset in (ROOT / "addon" / "report" / "formats" / "html" / "assets").glob("*.js"):
        assert asset.read_text(encoding="utf-8") in script, asset.name

    # The misspelt name shows that the check ran, and reached the end.
    (stage.folder / "report.js").write_text(f"{script}\nzzz();\nexport {{}};\n", encoding="utf-8")
    command = [tsc, "--allowJs", "--checkJs", "--noEmit", "--target", "esnext", "report.js"]
    printed = subprocess.run(command, cwd=stage.folder, capture_output=True, text=True, timeout=300).stdout
    errors = [error for error in re.findall(NAME_ERRORS, printed) if error not in NEWER_THAN_TYPESCRIPT]
    assert errors == ["Cannot find name 'zzz'."]
