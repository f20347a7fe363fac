"""What a schema does to the cross-validated score of a model."""
