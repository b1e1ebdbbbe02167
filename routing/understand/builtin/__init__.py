"""The statistical half of the built-in reader: an encoder, and heads trained from examples."""

from routing.understand.builtin.classifier import Classifier, load
from routing.understand.builtin.types import Example, ModelUnavailable, Scores

__all__ = ["Classifier", "Example", "ModelUnavailable", "Scores", "load"]
