"""Takes one piece out of the code, runs the caller's tests, and reports the piece if they still pass.

`pieces` finds what can be taken out of a file, and `plans` chooses among those and orders them. `trials`
tries each in a `tree`, which is a copy of the checkout unless the caller says otherwise. `running` starts the
command, through a `warden` process that cleans up even if we are killed.
"""
