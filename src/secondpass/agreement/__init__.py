"""How well raters agree: the figures that every design shares, and `agree`."""
