"""Takes one piece out of the code, runs the caller's tests, and reports the piece if they still pass.

`pieces` finds what can be taken out of a file, and `plans` orders those that `of_changes` or `of_scans`
choose. `trials` tries each on a `bench`: a `tree`, which is a copy of the checkout unless the caller says
otherwise, and a `warden` process that runs the command and cleans up even if we are killed.
"""
