"""The work behind the everyday commands, which `cli` calls once it has read their options."""
