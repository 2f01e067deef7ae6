"""Finds text that a collection holds more than once, through OCR noise and wherever its paragraphs are cut.

An *item*, such as a volume, is a run of *parts*, such as paragraphs. The stages are `fingerprints`, `pairs`,
`passages` and `clusters`. The stages that span the collection take a DuckDB connection that holds these relations:

    items     item, shard, place (from 0, the copy to keep first), arrival (from 0, as they were added)
    parts     item, part, and the columns of `fingerprints.Sample.parts`
    prints    item, and the columns of `fingerprints.Sample.prints`
    pairs     item, position, of_item, of_position, figure
    passages  item, part, start, stop, of_item, of_start, of_stop

A position counts an item's letters and digits. The `of_` side has the better place, or comes earlier in the same item.
"""
