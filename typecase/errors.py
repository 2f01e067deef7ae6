"""The faults that Typecase reports. Each message names the cause and the remedy."""


class TypecaseError(Exception):
    """A fault that is shown to the user as a message, without a traceback."""


class BadInput(TypecaseError):
    """One item cannot be read. It becomes a reject, and the rest of the run goes on."""


class BadSetting(TypecaseError):
    """An option, a setting or a file given as an option is wrong. Nothing is run."""


class MachineFault(TypecaseError):
    """The machine lacks something, such as a model or disk space. The step fails, and no item is blamed."""
