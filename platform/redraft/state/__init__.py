"""The state: what a deployment was taught, given and told to forget. It outlives any model."""
