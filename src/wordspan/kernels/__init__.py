"""The compiled loops, and the choice between their versions. Private: use ``wordspan``."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from wordspan.kernels import _native as native
else:
    try:
        from wordspan.kernels import _native as native
    except ImportError:  # installed without a C compiler
        native = None

__all__ = ["available", "native"]


def available() -> list[str]:
    """The backends that can run here, best first."""
    return [*(native.available() if native else []), "python"]
