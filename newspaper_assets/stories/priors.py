"""What holds in any newspaper, as log-odds to add to the model's. The labelled pages are too few to teach it all."""

from newspaper_assets.stories.cues import Cues

_WEIGHTS = {
    "finishes_sentence": 2.5,
    "finishes_word": 3.0,
    "heading_interrupts_sentence": 2.0,
    "heads_a_dateline": -3.0,
    "heads_a_byline": -3.0,
    "display_type_after_text": -2.5,
    "as_large_as_the_headline": -1.5,
    "hangs_from_masthead": -4.0,
    "display_type_after_caption": -3.0,
    "frame_after_text": -2.5,
    "byline_under_headline": 3.0,
    "jump_note_under_story": 5.0,
    "crosses_running_head": -8.0,
    "crosses_masthead": -3.0,
}
_MIN_LINES_OF_TEXT = 3
_MIN_DISPLAY_SIZE, _MIN_LARGER_SIZE, _MIN_SAME_SIZE_RATIO = 1.8, 1.3, 0.9
_MAX_MASTHEAD_DEPTH = 0.2
_MIN_SURE_TYPE_CONFIDENCE = 0.8


def prior_log_odds(cues: Cues) -> float:
    """Return what these rules say of a piece's carrying on a story."""
    follows_text = cues["story_body_lines"] >= _MIN_LINES_OF_TEXT
    heads = cues["heading"] and follows_text and not cues["byline"]
    is_masthead = cues["masthead"] > _MIN_SURE_TYPE_CONFIDENCE
    holds = {
        "finishes_sentence": cues["finishes_sentence"] and not cues["heading"] and cues["lines"] > 1 and follows_text,
        "finishes_word": cues["finishes_word"] and not cues["heading"],
        "heading_interrupts_sentence": heads
        and cues["leads_to_midway"]
        and cues["body_ends_open"]
        and not cues["rule"],
        "heads_a_dateline": heads and cues["leads_to_dateline"],
        "heads_a_byline": heads and cues["leads_to_byline"],
        "display_type_after_text": heads and cues["size"] > _MIN_DISPLAY_SIZE and not cues["story_advert"],
        "as_large_as_the_headline": heads
        and cues["size"] > _MIN_LARGER_SIZE
        and cues["size_to_headline"] > _MIN_SAME_SIZE_RATIO
        and not cues["story_advert"],
        "hangs_from_masthead": cues["story_masthead"]
        and not follows_text
        and cues["picture"]
        and cues["y1"] > _MAX_MASTHEAD_DEPTH,
        "display_type_after_caption": cues["heading"]
        and cues["size"] > _MIN_DISPLAY_SIZE
        and cues["story_picture"]
        and cues["story_body_lines"]
        and not cues["story_advert"],
        "frame_after_text": cues["boxed"] and follows_text and not cues["same_crop"],
        "byline_under_headline": cues["byline"] and cues["under_headline"] > 0,
        "jump_note_under_story": cues["jump"] and cues["under_story"],
        "crosses_running_head": cues["running_head"] != cues["story_running_head"]
        and not (cues["masthead"] and cues["size"] < _MIN_DISPLAY_SIZE),
        "crosses_masthead": is_masthead != (cues["story_masthead"] > _MIN_SURE_TYPE_CONFIDENCE)
        and not cues["same_crop"]
        and (cues["content"] > 0 or (follows_text and not cues["story_masthead"])),
    }
    return sum(weight for name, weight in _WEIGHTS.items() if holds[name])
