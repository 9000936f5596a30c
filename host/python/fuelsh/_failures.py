"""What a script is told when the host's code fails on its behalf."""
import logging

_log = logging.getLogger("fuelsh")


def explain(who: str, error: BaseException) -> str:
    """The traceback is for the host alone, so it goes to the log."""
    _log.info("%s failed", who, exc_info=error)
    return (str(error) or type(error).__name__).encode(errors="backslashreplace").decode()
