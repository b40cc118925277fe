import pytest
from browsers import watched_pages


@pytest.fixture
def opened(browser):
    """Opens a study's report."""
    with watched_pages(browser, lambda url: url.endswith("report.html")) as new_page:

        def open_report(study, **device):
            page = new_page(**device)
            page.goto((study.out / "report.html").resolve().as_uri())
            page.wait_for_selector("body[data-drawn]")
            return page

        yield open_report
