"""The `window` section: the rules of a live scoring window."""

from secondpass.protocol.settings import Settings, Share


class WindowRules(Settings):
    double_share: Share = 0.15
