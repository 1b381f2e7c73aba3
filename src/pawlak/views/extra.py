"""The `report` extra, which pages and plots need."""

from importlib.util import find_spec

from pawlak.errors import PawlakError, how_to_install


def require_extra(*packages: str) -> None:
    """Refuse to go on if one of these packages is missing. None is imported."""
    for package in packages:
        if find_spec(package) is None:
            raise PawlakError(f"Reports and plots need {package}. {how_to_install('report')}")
