"""One module for each kind of result, laying it out as a page."""
