"""A standing knowledge base: records that every request may draw on."""
