"""The console in headless Chromium. The tests share one service, whose database is reset before each."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from threading import Event

import pytest
from playwright.sync_api import expect
from sqlalchemy import delete, update

from slotscout.domain.model_versions import ParseDiff, RecallCounts, Scores
from slotscout.domain.proposals import MapPoint
from slotscout.services import jobs, review
from slotscout.services.examples import add_admin_examples, search_admin_examples
from slotscout.services.history import list_history
from slotscout.services.intent_review import approve_intent_proposal
from slotscout.services.model_registry import register_version
from slotscout.services.project import Project
from slotscout.services.proposals import (
    apply_plan,
    is_plan_current,
    list_proposals,
    plan_proposals,
    replace_open_proposals,
)
from slotscout.settings import Settings
from slotscout.storage import decisions, model_versions, tables
from slotscout.storage.copy import copy_tables
from slotscout.storage.database import MAX_ID
from slotscout.storage.proposals import replace_map_points
from slotscout.system.polling import wait_until
from tests.support.console import (
    PHONE_VIEWPORT,
    assert_accessible,
    click_button,
    expect_notice,
    open_console,
    open_page,
    press_keys,
    serve_project,
)
from tests.support.factories import (
    ADMIN_HEADERS,
    ADMIN_TOKEN,
    create_drafts,
    create_parse,
    create_proposals,
    load_stored_texts,
    parse_example,
    store_parses,
)
from tests.support.intent_proposals import create_intent_proposals, generate_texts

SEATS = [f"{text} with a [{seat}](seat)" for text in generate_texts("table", 6) for seat in ("sofa", "booth")]
FILLERS = [f"[{word}](filler) a table" for word in ("erm", "uhm")]
DIETS = [f"a [{word}](diet) meal" for word in ("vegan", "halal")]
# HTML markup, characters outside the Basic Multilingual Plane, and right-to-left text.
UNTRUSTED = ['🚆🚆 <script>alert("x")</script> [<b>bold</b>](odd) שלום', "مرحبا [بالعالم](odd) & 'more'"]
TRAFFIC = [
    create_parse("block my card", "greet", 0.1, out_of_scope=True),
    create_parse("card blocked, help", "greet", 0.2, out_of_scope=True),
    create_parse("tell a joke", "order_food", 0.3, out_of_scope=True),
    create_parse("🚆 a [bar](novel) stool for [two](party_size)", "book_table", 0.6),
    create_parse("hello", "ask_hours"),
]
SLOT_PROPOSALS = "/proposals?kind=slot"


@pytest.fixture(scope="module")
def service(tiny_home_template, tmp_path_factory):
    """The project and the URL of a service with the tiny model, and a project with the same initial rows."""
    homes = [
        shutil.copytree(tiny_home_template, tmp_path_factory.mktemp("console") / "home") for _ in range(2)
    ]
    project, template = (Project.open(Settings(home=home, admin_token=ADMIN_TOKEN)) for home in homes)
    with closing(project.database), closing(template.database), serve_project(project) as url:
        yield project, url, template


@pytest.fixture
def shared_project(service):
    project, _, template = service
    with template.database.read_transaction() as source, project.database.write_transaction() as target:
        for table in reversed(tables.metadata.sorted_tables):
            target.execute(delete(table))
        copy_tables(source, target)
    return project


@pytest.fixture
def visit(browser, service, shared_project):
    """A function that opens a path of the shared service's console as another admin."""
    with ExitStack() as exit_stack:
        yield lambda *arguments, url=service[1], **options: exit_stack.enter_context(
            open_console(browser, url, *arguments, **options)
        )


def get_card(page, name):
    card = page.get_by_role("article", name=name, exact=True)
    expect(card).to_be_visible()
    return card


def get_checkbox(page, text):
    return page.get_by_role("checkbox", name=text, exact=True)


def get_highlighted_texts(card):
    return [
        "".join(row.locator(".in-span").all_text_contents()) for row in card.locator(".examples li").all()
    ]


def list_actions(project):
    """Return the actions that are not undone, oldest first."""
    return [entry.action for entry in reversed(list_history(project, MAX_ID, 100)) if not entry.is_undone]


def load_labels(project):
    """Return the intent and the slot values of each admin example by its text. Unknown slots are None."""
    return {
        stored.example.text: (
            stored.example.intent,
            None
            if stored.is_intent_only
            else [slot.get_text(stored.example.text) for slot in stored.example.slots],
        )
        for stored in search_admin_examples(project).values()
    }


def load_span_reviews(project):
    with project.database.read_transaction() as connection:
        return [span for span in decisions.load_reviewed_spans(connection) if span.status]


def register_copy_of_model(project, added_types=(), scores=None):
    """Activate a version with the first one's bundle, as if it had learned `added_types`."""
    with project.database.write_transaction() as connection:
        first = model_versions.find_version(connection, 1)
        return register_version(
            connection,
            bundle_name=first.bundle_name,
            parent=model_versions.find_active_version(connection),
            training_set_id=first.training_set_id,
            slot_types=[*first.slot_types, *added_types],
            scores=scores or first.scores,
            rejection_reasons=[],
        ).version


def test_every_page_in_both_schemes_and_on_phone_is_accessible(shared_project, visit):
    store_parses(shared_project, *TRAFFIC)
    _, fillers = create_proposals(shared_project, UNTRUSTED, FILLERS)
    _, bye = create_intent_proposals(shared_project, {"block_card": ["block my card"], "bye": ["so long"]})
    review.approve_proposal(shared_project, fillers.id, "filler")
    approve_intent_proposal(shared_project, bye.id, "<bye>")
    add_admin_examples(shared_project, [parse_example(UNTRUSTED[0], "greet")])
    expected_texts = {
        "Overview": "Not understood80.0%",
        "Inbox": "tell a joke",
        "Proposals": "block my card",
        "Examples": '<script>alert("x")</script>',
        "Try it": "stored only if",
        "Types and intents": 'intents:\n  - "<bye>"',
        "Models": "Version 1",
        "Traffic": "No requests in the last hour",
        "History": "as <bye>",
    }
    for options in ({"color_scheme": "light"}, {"color_scheme": "dark", "viewport": PHONE_VIEWPORT}):
        page = visit(**options)
        for title, text in expected_texts.items():
            open_page(page, title)
            expect(page.get_by_role("main")).to_contain_text(text)
            assert_accessible(page)


def test_inbox_by_keyboard_labels_corrects_and_undoes(shared_project, visit):
    store_parses(shared_project, *TRAFFIC)
    page = visit("/inbox")
    expect(page.locator(".inbox-row").first).to_be_focused()

    press_keys(page, "x j x i")
    page.keyboard.type("lost_card")
    assert_accessible(page)
    press_keys(page, "Enter y e")  # The joke is confirmed as out of scope.
    # Extend the novel slot by a word, and name it.
    press_keys(page, "Tab ArrowRight")
    expect(page.locator(".slot-value").first).to_have_text("bar stool")
    assert_accessible(page)
    press_keys(page, "Tab Enter")
    expect(page.get_by_role("alert")).to_contain_text("Enter a slot type for “bar stool”")
    press_keys(page, "s e a t Enter")
    expect(page.locator(".inbox-row.labeled")).to_have_count(4)
    press_keys(page, "j y u")

    expect_notice(page, "Undone: Labeled 1 utterance as ask_hours.")
    assert load_labels(shared_project) == {
        "block my card": ("lost_card", None),
        "card blocked, help": ("lost_card", None),
        "tell a joke": (None, None),
        "🚆 a bar stool for two": ("book_table", ["bar stool", "two"]),
    }


def test_inbox_filters_finds_similar_and_erases(shared_project, visit):
    store_parses(shared_project, *TRAFFIC)
    page = visit()
    rows = page.locator(".inbox-row")

    page.get_by_role("link", name="Novel slots").click()
    expect(rows).to_contain_text(["stool"])
    expect(rows).to_have_count(1)
    click_button(page, "All")
    page.get_by_label("Predicted intent").select_option("ask_hours")
    expect(rows.locator(".utterance")).to_have_text(["hello"])
    page.go_back()
    page.get_by_role("searchbox").fill("MY CARD")
    expect(rows.locator(".utterance")).to_have_text(["block my card"])
    press_keys(page, "Enter f")
    expect(rows.locator(".utterance")).to_have_text(["block my card", "card blocked, help"])
    press_keys(page, "Delete")
    click_button(page, "Erase for good")

    expect(rows).to_have_count(1)
    assert "block my card" not in load_stored_texts(shared_project)


def test_proposals_by_keyboard_apply_every_decision(shared_project, visit):
    create_proposals(shared_project, SEATS[:4], FILLERS, DIETS)
    [cards] = create_intent_proposals(shared_project, {"block_card": generate_texts("block", 3)})
    page = visit("/proposals")
    get_card(page, "block_card")
    press_keys(page, "ArrowDown Space a l o s t Enter")
    expect_notice(page, "Approved the intent proposal block_card as lost.")

    page.get_by_role("button", name="Slot types").click()
    get_card(page, "seat")
    press_keys(page, "j")
    get_card(page, "filler")
    press_keys(page, "r")
    get_card(page, "diet")
    press_keys(page, "m")
    expect(page.get_by_role("option")).to_contain_text(["sofa · booth"])
    press_keys(page, "Enter")  # No target is preselected.
    assert_accessible(page)
    press_keys(page, "ArrowDown Enter")
    expect(get_card(page, "seat")).to_contain_text("6 spans")
    press_keys(page, "ArrowDown Space s")
    expect(get_card(page, "seat")).to_contain_text("5 spans")
    press_keys(page, "ArrowDown Shift+ArrowLeft ArrowDown Space a s Enter")

    get_card(page, "seat_part")
    assert list_actions(shared_project) == ["approve", "reject", "merge", "split", "approve"]
    first, second, *_ = load_span_reviews(shared_project)
    assert (first.slot_type, first.get_text("table a with a booth"), second.status) == (
        "s",
        "a booth",
        "excluded",
    )
    with shared_project.database.read_transaction() as connection:
        assert decisions.load_exclusions(connection, "intent", cards.id).example_ids == [
            cards.examples[0].utterance_id
        ]


def test_two_admins_and_running_discovery_never_decide_what_was_not_displayed(project, visit):
    """A merge, a split and a discovery each change the card that the first admin is editing."""
    create_proposals(project, SEATS[:4], FILLERS, DIETS)
    with serve_project(project) as url:
        first, second = (visit(SLOT_PROPOSALS, url=url) for _ in range(2))
        get_checkbox(first, "table a with a sofa").uncheck()
        get_card(first, "seat").locator("li").nth(1).get_by_text("with").click()
        first.get_by_label("Slot type", exact=True).fill("seating")

        def expect_refusal(expected_text):
            click_button(first, "Approve")
            expect(get_card(first, "seat")).to_contain_text(expected_text)
            expect(first.get_by_role("alert")).to_contain_text("nothing was decided")
            expect(get_checkbox(first, "table a with a sofa")).not_to_be_checked()
            assert get_highlighted_texts(get_card(first, "seat"))[1] == "with a booth"

        create_proposals(project, SEATS[:5], FILLERS, DIETS)
        expect_refusal("It had 4 spans and now has 5.")
        second.get_by_role("link", name="filler").click()
        get_card(second, "filler").get_by_role("button", name="Merge").click()
        second.get_by_role("option", name="seat").click()
        expect(get_card(second, "seat")).to_contain_text("7 spans")
        expect_refusal("It had 5 spans and now has 7.")
        get_checkbox(second, "table b with a booth").uncheck()
        click_button(second, "Split off excluded")
        expect_notice(second, "Split 1 example")
        expect_refusal("It had 7 spans and now has 6.")

        drafts = create_drafts(project, SEATS[:5], DIETS)
        is_stopped = Event()

        def run_discoveries():
            """Commit the same drafts again and again, as the job does. The last commit follows the approval."""
            is_last = False
            while not is_last:
                with project.database.read_transaction() as connection:
                    plan = plan_proposals(connection, drafts)
                is_last = is_stopped.wait(0.05)
                with project.database.write_transaction() as connection:
                    if is_plan_current(connection, plan):
                        apply_plan(connection, plan)
                    else:
                        replace_open_proposals(connection, drafts)

        with ThreadPoolExecutor(1) as executor, ExitStack() as exit_stack:
            discoveries = executor.submit(run_discoveries)
            exit_stack.callback(is_stopped.set)
            click_button(first, "Approve")
            expect_notice(first, "as seating")
        discoveries.result()
        click_button(second, "Reject")
        expect(get_card(second, "seat")).to_contain_text("has been approved")

    assert [proposal.suggested_name for proposal in list_proposals(project)] == ["seat_part", "diet"]
    excluded, corrected, *others = load_span_reviews(project)
    assert (excluded.status, corrected.is_corrected, len(others)) == ("excluded", True, 4)


def test_edits_survive_back_reload_merge_and_expired_session(shared_project, visit):
    seats, fillers, _ = create_proposals(shared_project, SEATS, FILLERS, DIETS)
    page = visit(f"{SLOT_PROPOSALS}&id={fillers.id}")
    get_checkbox(page, "erm a table").uncheck()
    page.get_by_label("Slot type", exact=True).fill("hesitation")
    page.get_by_role("link", name="diet").click()
    expect(get_card(page, "diet").get_by_role("checkbox", checked=True)).to_have_count(2)

    page.go_back()
    page.reload()
    get_card(page, "filler")
    page.context.clear_cookies()
    page.get_by_label("Admin token").fill("wrong")
    press_keys(page, "Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the admin token.")
    assert_accessible(page)
    page.get_by_label("Admin token").fill(ADMIN_TOKEN)
    press_keys(page, "Enter")
    expect(page.get_by_label("Slot type", exact=True)).to_have_value("hesitation")

    review.merge_proposals(shared_project, fillers.id, seats.id)
    page.get_by_role("link", name="seat").click()
    expect(get_card(page, "seat").get_by_role("checkbox", checked=False)).to_have_accessible_name(
        "erm a table"
    )


def test_double_click_acts_once_and_undo_restores_only_own_action(shared_project, visit):
    *_, diets = create_proposals(shared_project, SEATS[:2], FILLERS, DIETS)
    add_admin_examples(shared_project, [parse_example("hi", "greet"), parse_example("hey", "greet")])
    page = visit(SLOT_PROPOSALS)

    def double_click(name, wait_for_first_click):
        """Send the second click only when something else is under the pointer."""
        page.get_by_role("button", name=name, exact=True).first.click()
        wait_for_first_click()
        page.mouse.down(click_count=2)
        page.mouse.up(click_count=2)

    get_checkbox(page, "table a with a sofa").uncheck()
    double_click("Approve", lambda: get_card(page, "filler"))
    review.reject_proposal(shared_project, diets.id)
    press_keys(page, "u")
    expect_notice(page, "Undone: Approved the slot proposal seat as seat.")
    expect(get_checkbox(page, "table a with a sofa")).not_to_be_checked()
    click_button(page, "Split off excluded")
    expect_notice(page, "Split 1 example")
    press_keys(page, "u u")
    expect_notice(page, "You have done nothing in this tab")
    expect(get_card(page, "seat")).to_contain_text("2 spans")

    open_page(page, "Examples")
    double_click("Delete", lambda: expect(page.locator(".list-row")).to_have_count(1))
    open_page(page, "History")
    expect(page.locator(".list-row")).to_have_count(5)
    double_click("Undo", lambda: expect_notice(page, "Undone: Deleted an example."))
    open_page(page, "Examples")
    expect(page.locator(".list-row")).to_have_count(2)
    assert list_actions(shared_project) == ["add_examples", "reject"]


def test_many_proposals_are_searched_paged_and_excluded_by_value(shared_project, visit):
    spans = [f"{text} [{value}](seat)" for text in generate_texts("table", 30) for value in ("sofa", "erm")]
    small_groups = [[f"a [{text}](room)"] for text in generate_texts("room", 55)]
    *_, unlisted, seats = create_proposals(shared_project, *small_groups, [*spans, "a [throne](seat)"])
    with shared_project.database.write_transaction() as connection:
        replace_map_points(connection, [MapPoint(0.5, 0.5, proposal_id=unlisted.id)])
    page = visit(SLOT_PROPOSALS)
    links = page.locator(".proposal-list a")
    expect(links).to_have_count(50)

    page.locator(".map circle").click()
    expect(page.get_by_role("article")).to_contain_text(unlisted.examples[0].text)
    page.get_by_label("Order").select_option("size")
    expect(links.first).to_contain_text("61 spans")
    page.get_by_label("Search proposals").fill("thron")
    expect(links).to_have_count(1)
    card = get_card(page, "seat")
    click_button(card, "All examples")
    click_button(card, "Show more")
    expect(card.get_by_role("checkbox")).to_have_count(61)
    get_checkbox(page, "a throne").uncheck()
    click_button(card, "All values")
    card.get_by_role("button", name="erm").last.click()
    page.reload()
    click_button(get_card(page, "seat"), "Approve")

    expect_notice(page, "Approved")
    with shared_project.database.read_transaction() as connection:
        exclusions = decisions.load_exclusions(connection, "slot", seats.id)
    assert (len(exclusions.example_ids), exclusions.values) == (1, ["erm"])


def test_types_and_models_say_what_is_served_pending_and_measured(shared_project, visit):
    examples = [
        parse_example("a [sofa](seat)"),
        parse_example("[erm](filler)"),
        parse_example("[vegan](diet)"),
    ]
    add_admin_examples(shared_project, examples)
    scores = Scores(9, 1.0, 1.0, 0.0, {}, {"seat": 8 / 11}, {"seat": RecallCounts(8, 11)})
    register_copy_of_model(shared_project, ["seat", "filler", "diet"], scores)
    page = visit("/types")
    types = page.get_by_role("region", name="Slot types")

    expect(types.get_by_role("button", name="Rename").first).to_be_disabled()
    page.get_by_label("New name for seat").fill("seating")
    press_keys(page, "Enter")
    expect(types).to_contain_text("seatserved until the next retrain, which replaces it with seating")
    expect(types).to_contain_text("seatingserved after the next retrain")
    page.get_by_label("New name for filler").fill("diet")
    press_keys(page, "Enter")
    click_button(page.get_by_role("dialog", name="Merge filler into diet?"), "Merge")
    expect_notice(page, "Merged the slot type filler into diet.")
    click_button(page, "Undo")
    types.get_by_role("listitem").filter(has=page.get_by_label("New name for filler")).get_by_text(
        "Retire"
    ).click()
    expect(types).to_contain_text("fillerserved until the next retrain, which removes it")

    scores = replace(
        scores,
        recall_by_approved_type={"seating": 4 / 9},
        recall_counts_by_type={"seating": RecallCounts(4, 9)},
    )
    version = register_copy_of_model(shared_project, ["seating", "diet"], scores)
    parses = [create_parse(f"[{text}](novel)", "greet") for text in generate_texts("sofa", 60)]
    diffs = [ParseDiff.from_parses(parse, replace(parse, novel_slots=[])) for parse in parses[:57]]
    diffs += [ParseDiff.from_parses(parse, parse) for parse in parses[57:]]
    utterance_ids = store_parses(shared_project, *parses)
    with shared_project.database.write_transaction() as connection:
        model_versions.insert_parse_diffs(connection, version, dict(zip(utterance_ids, diffs, strict=True)))
    open_page(page, "Models")
    card = page.get_by_role("region", name=f"Version {version}")
    expect(card).to_contain_text("Renamedseat to seatingRemovedfiller")
    expect(card).to_contain_text("57 of 60 recent utterances are parsed differently; 50 are shown")
    expect(card.locator("mark.novel")).to_have_count(50)
    expect(card.locator("tbody tr").last.locator("th, td")).to_have_text(
        ["seating, recall", "9", "72.7%", "44.4%", "-28.3"]
    )
    expect(page.get_by_role("region", name=f"Version {version - 1}")).to_contain_text(
        "seat found 8 of 11 held-out"
    )
    click_button(page.get_by_role("region", name="Version 1", exact=True), "Roll back")
    expect_notice(page, "Version 1 is active.")


def test_try_page_follows_model_keeps_labels_and_warns(shared_project, visit):
    page = visit("/try")
    text_field = page.get_by_label("Utterance", exact=True)
    text_field.fill("a bar stol")
    expect(page.get_by_role("main")).to_contain_text("Parsed by model version 1.")
    version = register_copy_of_model(shared_project)
    expect(page.get_by_role("main")).to_contain_text(f"Parsed by model version {version}.")

    text_field.fill("x" * 10_001)
    expect(page.get_by_role("alert")).to_contain_text("the limit is 10,000")
    expect(page.get_by_role("button", name="Save as an example")).to_be_hidden()
    text_field.fill("a bar stol")
    page.get_by_label("Intent").fill("greet")
    for button in reversed(page.get_by_role("button", name="Remove").all()):
        button.click()
    for word in ("bar", "stol"):
        page.locator(".editable-words").get_by_text(word).click()
    page.get_by_label("Slot type").fill("Day")
    click_button(page, "Save as an example")
    expect(page.get_by_role("alert")).to_contain_text("day exists, and differs only in letter case")
    page.get_by_label("Slot type").fill('"seat"')
    click_button(page, "Save as an example")
    expect(page.get_by_role("alert")).to_contain_text("""The name '"seat"' has quotes""")
    page.get_by_label("Slot type").fill("seat")
    for text in ("a bar stool", "🚆 a bar stool", "🚆 a bar stool, ann@example.com"):
        text_field.fill(text)
    click_button(page, "Save as an example")
    expect_notice(page, "Personal data was replaced")
    assert list(load_labels(shared_project).values()) == [("greet", ["bar stool"])]

    add_admin_examples(shared_project, [parse_example("to [Osl](city) now", "go")])
    open_page(page, "Examples")
    page.get_by_role("searchbox").fill("city")
    expect(page.locator(".list-row")).to_have_count(1)
    click_button(page, "Edit")
    page.get_by_label("Text", exact=True).fill("to Oslo now")
    press_keys(page, "Enter")
    expect_notice(page, "Edited an example.")
    assert load_labels(shared_project)["to Oslo now"] == ("go", ["Oslo"])


def test_job_status_names_missing_worker_and_keeps_result(shared_project, visit):
    add_admin_examples(shared_project, [parse_example("hi", "greet")])
    page = visit("/traffic")
    job_status = page.get_by_role("region", name="Jobs")
    past = datetime.now(UTC) - timedelta(minutes=1)

    def update_job(**column_values):
        with shared_project.database.write_transaction() as connection:
            connection.execute(update(tables.jobs.jobs).values(column_values))

    click_button(job_status, "Start now")
    expect(job_status).to_contain_text("worker")
    update_job(due_at=past)
    expect(job_status).to_contain_text("No worker is running.")
    with shared_project.database.write_transaction() as connection:
        lease = jobs.claim_job(connection, lease_s=100)
        jobs.update_progress(connection, lease, "training", 0.5)
    expect(job_status).to_contain_text("training")
    update_job(leased_until=past)
    expect(job_status).to_contain_text("Its worker has stopped.")
    page.request.post("/parse", data={"text": "hello"})
    page.request.post("/parse", data={})
    update_job(status="succeeded", result="Model version 9 is active.")

    def has_refusal():
        return page.request.get("/admin/traffic", headers=ADMIN_HEADERS).json()["refused"]

    wait_until(has_refusal, 30)
    page.reload()
    expect(job_status).to_contain_text("Model version 9 is active.")
    expect(page.get_by_role("region", name="Refused requests")).to_contain_text("malformed (422)1")
    expect(page.get_by_role("region", name="Requests", exact=True).locator("strong")).to_have_text("1")
    assert_accessible(page)
    click_button(job_status, "Dismiss")
    expect(job_status).to_be_hidden()


def test_console_without_model_signs_in_by_link_and_names_next_step(open_project, visit):
    with serve_project(open_project()) as url:
        page = visit(url=url)
        click_button(page, "Sign out")
        expect(page.get_by_label("Admin token")).to_be_visible()
        page.goto(f"/console/sign-in#token={ADMIN_TOKEN}")
        for title in ("Overview", "Inbox", "Proposals", "Try it", "Types and intents", "Models", "Traffic"):
            open_page(page, title)
            expect(page.get_by_role("main")).to_contain_text("slotscout train FILE")
        assert "token" not in page.url


def test_phone_with_untrusted_text_large_font_and_failing_network_stays_usable(shared_project, visit):
    create_proposals(shared_project, UNTRUSTED)
    page = visit(SLOT_PROPOSALS, viewport=PHONE_VIEWPORT)
    page.get_by_role("link", name="odd").click()
    card = get_card(page, "odd")
    card.get_by_text("שלום").click()
    card.get_by_text("مرحبا").click()
    expect(card).to_contain_text('<script>alert("x")</script>')
    assert get_highlighted_texts(card) == ["<b>bold</b> שלום", "مرحبا بالعالم"]
    assert card.get_by_role("checkbox").first.bounding_box()["width"] >= 24

    for handle_request, expected_message in (
        (lambda route: route.abort(), "The service cannot be reached."),
        (lambda route: route.fulfill(status=502, body="<html>"), "failed with status 502"),
    ):
        page.route("**/approve", handle_request, times=1)
        click_button(card, "Approve")
        expect(card.get_by_role("alert")).to_contain_text(expected_message)
    page.evaluate("document.documentElement.style.fontSize = '200%'")
    assert_accessible(page)
    click_button(card, "Approve")

    expect(page.get_by_role("button", name="Undo")).to_be_in_viewport()
    assert [span.is_corrected for span in load_span_reviews(shared_project)] == [True, True]
