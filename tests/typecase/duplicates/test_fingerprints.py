from typecase.duplicates.fingerprints import sample_of
from typecase.duplicates.runs import letters_of

TEXTS = ["Die Fähre, 1850: ﬁve ſhips ²", "", "ΟΔΟΣ ΣΟΦΟΣ, ο δρομος της πολεως και της θαλασσης", "我们是朋友 ٣٤", "— ."]


def test_a_sample_is_of_the_letters_that_letters_of_gives():
    letters = letters_of(TEXTS)
    sample, of_letters = sample_of(TEXTS), sample_of([*letters[:3]])
    assert (sample.parts["stop"] - sample.parts["start"]).to_list() == letters.str.len_chars().to_list()
    assert sample.parts["digits"].to_list() == [5, 0, 0, 2, 0]
    assert of_letters.prints.height > 2
    assert sample.prints.head(of_letters.prints.height).equals(of_letters.prints)
