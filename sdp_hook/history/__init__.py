"""What git remembers of each file. Other packages ask `past.Past`, and read the values that it returns.

`log` reads commits, and `timeline` follows each file through them. From the timeline, `activity` counts work
on files. `records` reads each patch once, `queries` asks it for hunks and steps, and `tracing` follows
each line.

Four words are used throughout:

- A *landing* is a commit on the branch's own line of first parents, merge or not.
- A *unit* of work is a commit or a whole pull request. A landing is usually one unit, but a merge that says
  nothing of its content (`Merge branch 'main'`) brings each of its commits as a unit.
- A *sweeping* unit edits more than 30 judged files. It is about the project, so it is no fix to any of them.
- A *step* is what one landing did to the lines of one file.
"""
