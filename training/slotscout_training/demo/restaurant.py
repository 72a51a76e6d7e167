"""A synthetic dataset for a restaurant bot. A language model wrote the templates and their labels."""

import re
from collections.abc import Mapping, Sequence
from random import Random

from slotscout.domain.examples import Example
from slotscout.text.spans import Slot

# Slot types that occur in the traffic but not in the training examples.
NOVEL_TYPES = ("seating", "diet")
# An intent that occurs in the traffic but not in the training examples.
NOVEL_INTENT = "ask_parking"

# Matches literal text and the optional `{slot_type}` placeholder that follows it.
_TEMPLATE_SEGMENT = re.compile(r"([^{]*)(?:\{(\w+)\})?")

_VALUES_BY_SLOT_TYPE = {
    "party_size": (
        "two", "three", "four", "five", "six", "seven", "eight", "ten", "twelve", "2", "3", "4", "5", "6",
        "8", "9",
    ),
    "day": (
        "today", "tonight", "tomorrow", "monday", "tuesday", "wednesday", "thursday", "friday", "saturday",
        "sunday", "next friday", "this weekend", "next tuesday", "this sunday",
    ),
    "time": (
        "noon", "6 pm", "7 pm", "8 pm", "9 pm", "1 pm", "7:30", "8:15", "6:45", "half past six",
        "half past seven", "eight o'clock", "quarter to nine", "lunchtime",
    ),
    "branch": (
        "soho", "camden", "greenwich", "brixton", "chelsea", "hackney", "richmond", "islington",
        "covent garden", "notting hill",
    ),
    "dish": (
        "lasagne", "risotto", "margherita", "carbonara", "tiramisu", "minestrone", "gnocchi", "ravioli",
        "caesar salad", "garlic bread", "calzone", "cheesecake", "tomato soup", "pesto pasta",
    ),
    "seating": (
        "high chair", "window seat", "booth", "booster seat", "corner booth", "sea view", "wheelchair space",
        "sofa", "garden view", "bar stool",
    ),
    "diet": (
        "vegan", "vegetarian", "gluten free", "dairy free", "nut free", "halal", "kosher", "low salt",
        "sugar free",
    ),
}  # fmt: skip

_KNOWN_SLOT_TEMPLATES = {
    "book_table": (
        "a table for {party_size}",
        "a table for {party_size} {day} at {time}",
        "can I book a table for {party_size} people {day}",
        "I'd like to reserve a table in {branch} for {party_size}",
        "book us in for {day} at {time}",
        "do you have room for {party_size} at {time}",
        "we need a table at the {branch} branch {day}",
        "make a reservation for {party_size} at {time} in {branch}",
        "is there a table free for {day}",
        "I want to come with my family {day}, there are {party_size} of us",
    ),
    "order_food": (
        "I'd like to order the {dish}",
        "can I get a {dish} to take away",
        "one {dish} and one {dish} please",
        "deliver a {dish} at {time}",
        "I'll pick up the {dish} from {branch} at {time}",
        "add a {dish} to my order",
        "do you do {dish}",
        "send me the {dish} with a {dish}",
    ),
    "ask_hours": (
        "are you open {day}",
        "when does the {branch} branch close",
        "what time do you open {day}",
        "is the kitchen still open at {time}",
        "what are your hours in {branch}",
        "how late do you serve food {day}",
    ),
    "cancel_booking": (
        "cancel my booking for {day}",
        "we can't make it at {time}",
        "please call off our table in {branch}",
        "I need to cancel the table for {party_size} {day}",
        "drop my reservation at {time} {day}",
    ),
}

_NOVEL_SLOT_TEMPLATES = {
    "book_table": (
        "a table for {party_size} with a {seating}",
        "can I book a table with a {seating} for {day}",
        "we need a {seating} {day} at {time}",
        "reserve a {seating} for {party_size} in {branch}",
        "do you have a {seating} at {time}",
    ),
    "order_food": (
        "I'd like to order the {diet} {dish}",
        "can I get a {diet} {dish} to take away",
        "do you do {diet} {dish}",
        "one {dish} please, and make it {diet}",
        "is the {dish} {diet}",
    ),
}

_NOVEL_INTENT_TEXTS = (
    "where can I park", "where can I park my car", "is there parking nearby", "do you have a car park",
    "is parking free", "how much is parking", "can I park on the street outside", "is there anywhere to park",
    "where is the nearest car park", "do you offer valet parking", "is the car park open late",
    "I'm driving, where should I park", "any parking spaces for guests", "what does the car park cost",
    "is there free parking in the evening", "can I leave my car in your car park",
    "do I have to pay for parking", "how far away is the parking", "is it easy to park around there",
    "is there a parking garage close by", "can I park a van there", "are there disabled parking spaces",
)  # fmt: skip


def generate_training_examples() -> list[Example]:
    """Generate the training set, which has no slot of `NOVEL_TYPES`. Every call returns the same list."""
    return _sample_distinct_examples(_KNOWN_SLOT_TEMPLATES, sample_count=700, random=Random(1))


def generate_traffic() -> list[Example]:
    """Generate shuffled user utterances with gold labels, including slots of `NOVEL_TYPES`."""
    random = Random(2)
    examples = _sample_distinct_examples(_KNOWN_SLOT_TEMPLATES, sample_count=450, random=random)
    examples += _sample_distinct_examples(_NOVEL_SLOT_TEMPLATES, sample_count=160, random=random)
    return random.sample(examples, len(examples))


def generate_out_of_scope_traffic() -> list[Example]:
    """Return user utterances whose gold intent is `NOVEL_INTENT`."""
    return [Example(text, NOVEL_INTENT) for text in _NOVEL_INTENT_TEXTS]


def _sample_distinct_examples(
    templates_by_intent: Mapping[str, Sequence[str]], sample_count: int, random: Random
) -> list[Example]:
    """Fill `sample_count` random templates and drop the duplicates, preserving order."""
    labeled_templates = [
        (intent, template) for intent, templates in templates_by_intent.items() for template in templates
    ]
    examples = []
    for _ in range(sample_count):
        intent, template = random.choice(labeled_templates)
        examples.append(_fill_template(template, intent, random))
    return list(dict.fromkeys(examples))


def _fill_template(template: str, intent: str, random: Random) -> Example:
    text = ""
    slots = []
    for literal, slot_type in _TEMPLATE_SEGMENT.findall(template):
        text += literal
        if slot_type:
            value = random.choice(_VALUES_BY_SLOT_TYPE[slot_type])
            slots.append(Slot(len(text), len(text) + len(value), slot_type))
            text += value
    return Example(text, intent, tuple(slots))
