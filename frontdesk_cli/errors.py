"""Telling the failures that a user can act on from bugs, which keep their traceback."""

from frontdesk.problems import Problem, UserError

WORKER_KILLED = "A worker process was killed, perhaps for lack of memory, so nothing was built. Run the command again."


def explain(error: Exception) -> str | None:
    """Return the message for an expected failure, or None for a bug."""
    from concurrent.futures import BrokenExecutor  # A command that succeeds starts sooner without it.

    if isinstance(error, BrokenExecutor):
        return WORKER_KILLED
    # botocore's errors are recognised by their module's name, since importing it is slow.
    if isinstance(error, UserError | Problem | OSError) or type(error).__module__.startswith("botocore"):
        return str(error)
    return None
