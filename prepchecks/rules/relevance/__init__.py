"""Rules that rank columns against the target."""
