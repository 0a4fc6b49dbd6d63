"""New anchors, and their test on items that nobody has studied."""
