"""One module for each kind of result, which registers its page with `layout`.

A step imports the pages of the results that it returns, so no command pays for the others.
"""
