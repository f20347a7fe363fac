"""The batch gate: is a raw batch like the training data, allowing for chance?"""
