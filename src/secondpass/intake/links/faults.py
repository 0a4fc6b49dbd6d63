"""Why a link gives no scores."""

COPY_AGAIN = "Copy the whole link again from the page that made it."
MAP_FIELDS = "Run `secondpass inspect` on it, and paste the `input.links` section into study.yaml."


class LinkError(Exception):
    """Neither sentence holds the link or a score: a wrapper can carry a mail address."""

    def __init__(self, problem: str, remedy: str = COPY_AGAIN) -> None:
        super().__init__(f"{problem} {remedy}")
        self.problem = problem
        self.remedy = remedy
