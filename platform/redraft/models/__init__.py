"""Neural generators and the parts they share."""
