"""What a build leaves behind, and how it is opened again."""
