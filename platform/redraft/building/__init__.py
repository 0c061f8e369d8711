"""From conversations to a model directory."""
