"""Tables: the papers' data sets, and a team's own."""
