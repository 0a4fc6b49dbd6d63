"""A study folder from Python."""

from pathlib import Path
from typing import Self

from secondpass.pipeline.commands import amend as amending
from secondpass.pipeline.commands import analyze as analyzing
from secondpass.pipeline.commands import freeze as freezing
from secondpass.pipeline.commands import ingest as ingesting
from secondpass.pipeline.commands import init as starting
from secondpass.pipeline.commands import report as reporting
from secondpass.pipeline.commands import sql as querying
from secondpass.pipeline.commands import status as collecting
from secondpass.pipeline.commands import verify as verifying
from secondpass.pipeline.results import StudyResults
from secondpass.planning import commands as planning
from secondpass.protocol.designs import DesignName
from secondpass.rewrites import commands as rewriting
from secondpass.scoring import commands as sheets
from secondpass.study.folder import Folder, StudyPath
from secondpass.window import commands as window


class Study:
    """The commands as methods. Each returns a typed result, with `.to_frame()` and `.to_dict()`.

    It holds a path and nothing else, so it never goes stale and never keeps a lock.
    """

    def __init__(self, path: StudyPath) -> None:
        self.path: Path = Folder.at(path).root.absolute()

    @classmethod
    def init(cls, path: StudyPath, *, design: DesignName = "retest") -> Self:
        """Start a study folder with a commented protocol."""
        starting.init(path, design=design)
        return cls(path)

    def __fspath__(self) -> str:
        return str(self.path)

    def __repr__(self) -> str:
        return f"Study({str(self.path)!r})"

    # A step takes a path first, and a Study is one.
    plan = planning.plan
    freeze = freezing.freeze
    sheet = sheets.sheet
    ingest = ingesting.ingest
    status = collecting.status
    close = collecting.close
    analyze = analyzing.analyze
    report = reporting.report
    rewrite = rewriting.rewrite
    validate = rewriting.validate
    queue = window.queue
    monitor = window.monitor
    finals = window.finals
    amend = amending.amend
    verify = verifying.verify
    sql = querying.sql
    rebuild = collecting.rebuild

    def run(self) -> StudyResults:
        """Ingest, analyze and report through Prefect, as `secondpass run` does."""
        from secondpass.server.session import run

        return run(self.path)
