"""The rules of the grammar. They serve every language, which contributes only its words for their symbols."""

from slotscout.values.rules import date_ranges, dates, durations, money, numbers, times

RULES = [*numbers.rules, *money.rules, *durations.rules, *times.rules, *dates.rules, *date_ranges.rules]
