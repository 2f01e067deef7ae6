"""The work behind `typecase train`, with a module for each model."""
