"""A crop with misread words, and enough sound text beside it for a page to be mended."""

MISREAD = "The donestic bill is before the legis-\njature, and the cam\npaign for suffra ge goes on."
MISREAD_WORDS = [
    ("donestic", "domestic"),
    ("legisjature", "legislature"),
    ("cam paign", "campaign"),
    ("suffra ge", "suffrage"),
]
PROSE = (
    """The ferry was stopped by the flood on Monday, and the carrier had to wait with his
horses on the northern bank until the water fell. No lives were lost, and the boat
is now mended. The council met on the next day to hear what the repairs would cost,
and it was agreed that a new rope should be bought before the winter. Several of
the farmers spoke with some heat of the state of the lower road, which has been
under water three times this year. The clerk was told to write to the county about
it, and to ask for a grant. A vote of thanks to the chairman closed the meeting.
"""
    * 2
)
