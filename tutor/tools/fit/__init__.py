"""`tutor fit`: one fit of a table, and what there is to learn from how it went."""
