"""Which set of kernels runs."""

import os

from wordspan.core.errors import OptionError, check_choice, warn
from wordspan.kernels import available, load_failure, native

_KERNEL_SETS = ("avx512", "avx2", "neon", "portable")

_active: str | None = None
_warned = False


def backend() -> str:
    """Name the set of compiled kernels in use.

    It is the best that the processor can run, unless the environment variable ``WORDSPAN_BACKEND``
    names another before the first use. All give the same results.

    Returns:
        ``"avx512"``, ``"avx2"``, ``"neon"`` or ``"portable"``, or ``"python"`` if no kernel runs.

    Example:
        >>> import wordspan as ws
        >>> ws.backend() in ("avx512", "avx2", "neon", "portable", "python")
        True
    """
    return _active or use_backend(os.environ.get("WORDSPAN_BACKEND") or available()[0])


def use_backend(name: str) -> str:
    """Switch backends. Transforms that have already run keep the path that they chose."""
    global _active
    if name in _KERNEL_SETS and available() == ["python"]:
        raise OptionError(
            f"WORDSPAN_BACKEND is {name!r}, but {why_no_kernels()}. {_how_to_get_kernels()} "
            "Or unset WORDSPAN_BACKEND, to run without them."
        )
    check_choice("WORDSPAN_BACKEND", name, available())
    if name != "python":
        native.select(name)
    _active = name
    return name


def has_kernels() -> bool:
    return backend() != "python"


def why_no_kernels() -> str:
    if load_failure:
        return f"wordspan's compiled kernels are installed but failed to load: {load_failure}"
    if available() == ["python"]:
        return "wordspan was installed without its compiled kernels"
    return "WORDSPAN_BACKEND is python"


def _how_to_get_kernels() -> str:
    if load_failure:
        return "Reinstall wordspan for this Python with pip's --force-reinstall --no-cache-dir."
    return (
        "The install found no C compiler, or WORDSPAN_NO_KERNELS was set. "
        "Install a C compiler, then reinstall wordspan with pip's --no-cache-dir."
    )


def warn_if_kernels_are_missing() -> None:
    global _warned
    if not _warned and available() == ["python"]:
        _warned = True
        warn(
            f"{why_no_kernels()}, so large batches run many times slower, with the same results. "
            + _how_to_get_kernels()
        )
