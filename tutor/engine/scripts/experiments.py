"""Where `lint` still looks for the names of the lab's experiments."""

from tutor.engine.scripts.lab.experiments import EXPERIMENTS

__all__ = ["EXPERIMENTS"]
