"""The method of Murakami, Araki, Hiroshige and Tochinai: rules from comparing pairs two at a time."""

from phrasebox.pairwise.comparison import check_size
from phrasebox.pairwise.learner import learn_rules

__all__ = ["check_size", "learn_rules"]
