"""An example of a plugin. A format is declared apart from its reader, which is loaded only when it is needed."""

from typecase.formats.records import TextFormat

LEAVES = TextFormat("typecase_example.leaves:read_leaves", roots=("leaves",))
