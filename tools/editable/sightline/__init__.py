"""After `pip install -e .`, makes `import sightline` load the checkout's `addon` folder.

An editable install can only add folders to the path; it cannot rename one, as the wheel does.
"""

import sys
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path

_spec = spec_from_file_location(__name__, Path(__file__).resolve().parents[3] / "addon" / "__init__.py")
assert _spec and _spec.loader
sys.modules[__name__] = module_from_spec(_spec)
_spec.loader.exec_module(sys.modules[__name__])
