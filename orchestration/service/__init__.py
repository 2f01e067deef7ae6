"""What keeps a home going while `typecase ui` runs: jobs for the whole home, sensors and the schedule."""
