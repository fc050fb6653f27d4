"""How much a phrasebook may hold."""

MOST_PAIRS = 2000
MOST_PHRASE_SECONDS = 15
LEAST_PHRASE_SECONDS = 0.1
MOST_RECORDING_HOURS = 3
MOST_TEXT_MEGABYTES = 20  # of a table or an annotation file
