"""The batch gate: is a raw batch broken, or only as different as batches are by nature?

`learning` reads tables as `cells`, and keeps `sketches` of them in a `history`. `comparing` puts a
batch through the tests in the `of_*` files, whose `limits` come from that history. `rule` adds the
schema's `contract`, and gives the findings.
"""
