"""Share links, read offline."""
