"""Tables: from cells, through columns and sides, to conversations."""
