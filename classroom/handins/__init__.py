"""From a download of hand-ins to a grade sheet. `command.py` reads top to bottom as the whole story."""
