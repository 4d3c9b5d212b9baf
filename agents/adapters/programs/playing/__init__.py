"""Play a program's own game, with a script in place of the person."""
