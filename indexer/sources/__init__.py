"""From the cells of a table to weighted rows."""
