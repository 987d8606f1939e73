"""A strict fake of Foundry VTT v14, written from its public documentation. It is not Foundry.

It throws on any API that it does not model, so a passing test has used only behaviour that was checked against the
documentation. To use more of Foundry's API, check the documentation and model it here first.
"""
