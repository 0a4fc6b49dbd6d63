"""What several test modules share. Tests import from here, and never from one another."""
