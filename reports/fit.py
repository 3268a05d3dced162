"""The page of a fit."""

from reports import fit_tables as tables
from reports.charts import figure
from reports.fit_records import FitReport
from reports.page import render


def page(report: FitReport) -> str:
    return render(
        "fit.html",
        title=report.estimates.formula,
        command=report.command,
        report=report,
        fit=report.estimates,
        tables=tables,
        figure=figure,
    )
