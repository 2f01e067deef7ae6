"""`typecase evaluate`: error rates of a home against the transcriptions that its user has."""
