"""Checks the learner's PyTorch by how it behaves, in a process that is thrown away afterwards."""
