"""Check boxes, radio buttons and lists to choose from."""

from registry import solves
from solutions._forms import ORDINAL, SUBMIT, nth_row
from solutions._synonyms import similar_to
from solver import Solver
from targets import match, step


@solves("click-checkboxes", "click-checkboxes-large", "click-checkboxes-transfer")
def tick_the_named_boxes(page: Solver) -> None:
    [listed] = page.asked(r"Select (.+?) and click Submit")
    names = [] if listed == "nothing" else listed.split(", ")
    page.batch(*(step("click", match(name, "checkbox")) for name in names), SUBMIT)


@solves("click-checkboxes-soft")
def tick_the_synonyms(page: Solver) -> None:
    [listed] = page.asked(r"similar to (.+?) and click Submit")
    wanted = {synonym for word in listed.split(", ") for synonym in similar_to(word)}
    boxes = [box for box in page.rows("checkbox") if box.name in wanted]
    page.batch(*(step("click", box) for box in boxes), SUBMIT)


@solves("click-option")
def choose_the_radio_button(page: Solver) -> None:
    [name] = page.asked(r"Select (.+?) and click Submit")
    page.batch(step("click", match(name, "radio button")), SUBMIT)


@solves("form-sequence-2")
def choose_a_radio_button_and_fill_a_field(page: Solver) -> None:
    radio, number, field = page.asked(rf'{ORDINAL} radio .+? "(.+?)" into the {ORDINAL}')
    page.batch(
        step("click", nth_row(page, "radio button", radio)),
        step("set_value", nth_row(page, "entry", field), value=number),
        SUBMIT,
    )


@solves("choose-list")
def choose_from_the_drop_down(page: Solver) -> None:
    [name] = page.asked(r"Select (.+?) from the list")
    [drop_down] = page.rows("combo box")
    page.batch(step("set_value", drop_down, value=name), SUBMIT)


@solves("click-scroll-list")
def choose_several_from_the_list(page: Solver) -> None:
    [listed] = page.asked(r"Select (.+?) from the scroll list")
    options = [match(name, "option") for name in listed.split(", ")]
    page.batch(*(step("click", option, modifiers=["ctrl"]) for option in options), SUBMIT)


@solves("form-sequence-3")
def choose_from_a_scripted_drop_down(page: Solver) -> None:
    choice, button = page.asked(r'Choose (.+?) from the dropdown, .+? labeled "(\w+)"')
    # The drop-down is empty, so it has no name, and is the first thing that takes a click.
    drop_down = next(row for row in page.rows() if row.role not in ("document", "label"))
    page.batch(
        step("click", drop_down), step("click", choice), step("click", match(button, "button"))
    )
