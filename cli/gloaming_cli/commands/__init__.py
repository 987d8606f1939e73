"""The local commands, which run on this machine. Each module's `app` is the command of the module's name.

A command function's docstring is its help text.
"""
