"""The inverted index, its back ends, and the matcher that writes its queries."""
