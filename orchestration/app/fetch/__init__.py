"""Downloads sources from outside services, for `typecase fetch`."""
