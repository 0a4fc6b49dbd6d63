"""The function that lays out each of the pipeline's results. `Result.page` looks it up here."""

from secondpass.pipeline.page_amend import amend_page
from secondpass.pipeline.page_freeze import freeze_page
from secondpass.pipeline.page_ingest import ingest_page
from secondpass.pipeline.page_inspect import inspect_page
from secondpass.pipeline.page_join import join_page
from secondpass.pipeline.page_sql import sql_page
from secondpass.pipeline.page_status import status_page
from secondpass.pipeline.page_study import report_page, study_page
from secondpass.pipeline.page_verify import verify_page
from secondpass.pipeline.results import (
    Amended,
    Frozen,
    Ingested,
    Inspection,
    Joined,
    Reported,
    Rows,
    Status,
    StudyResults,
    Verification,
)

PAGES = {
    Frozen: freeze_page,
    Inspection: inspect_page,
    Ingested: ingest_page,
    Status: status_page,
    Amended: amend_page,
    Joined: join_page,
    StudyResults: study_page,
    Reported: report_page,
    Verification: verify_page,
    Rows: sql_page,
}
