"""Files of the project that the command needs: beside the code in a clone, inside the package in a wheel."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parent

MANUAL = _ROOT / "docs"
EXAMPLES = _ROOT / "examples"
PYPROJECT = _ROOT / "pyproject.toml"  # Only a clone has it.
TEMPLATE = _ROOT / "template.yaml"
