"""What a change of several commits adds to its report: who wrote each place, and what they did to fixes."""
