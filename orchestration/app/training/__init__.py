"""What `typecase train` does, and what it says."""
