"""The HTML report of `evaluate`, in a browser."""

from playwright.sync_api import expect

from slotscout.reports.files import write_report_files
from tests.support.factories import parse_example
from tests.unit.test_error_analysis import create_report
from tests.unit.test_evaluation import create_parse


def test_report_page_pages_and_filters_errors_without_requests(browser, tmp_path):
    report = create_report(
        *((parse_example(f"hello {index}", "greet"), create_parse("hello", "go")) for index in range(60)),
        (parse_example("<b>to</b> [Oslo](city)", "go"), create_parse("to Oslo")),
    )
    url = write_report_files(report, tmp_path, ["tests.yml"]).as_uri()
    page = browser.new_page()
    requested_urls = []
    page.on("request", lambda request: requested_urls.append(request.url))
    page.goto(url)
    rows = page.get_by_role("listitem")
    expect(rows).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(rows).to_have_count(61)

    page.get_by_role("button", name="city").click()
    expect(rows.locator(".utterance")).to_have_text(["<b>to</b> Oslo"])
    page.locator(".matrix .wrong").click()
    page.get_by_role("searchbox").fill("HELLO 5")
    expect(rows).to_have_count(11)
    assert requested_urls == [url]
