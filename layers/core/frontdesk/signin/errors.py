"""Refusals in OAuth's terms."""

from frontdesk.problems import Problem


class OAuthError(Problem):
    """`code` is one that an OAuth specification defines. `detail` never repeats what the caller sent."""

    def __init__(self, code: str, detail: str, status: int = 400) -> None:
        super().__init__(status, code, detail, "")


def oauth_code(problem: Problem) -> str:
    if isinstance(problem, OAuthError):
        return problem.code
    if problem.status >= 500:
        return "temporarily_unavailable"
    if problem.status in {401, 403}:
        return "access_denied"
    return "invalid_request"
