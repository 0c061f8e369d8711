"""One reader a file format. Each yields `Transcript`s."""
