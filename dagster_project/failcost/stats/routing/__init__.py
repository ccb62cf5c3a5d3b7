"""When a router should answer and when it should hand off, given the price of a wrong answer.

A message costs 0 (answered, right), 1 (handed off) or price x severity (answered, wrong).
"""

from failcost.stats.routing.prices import PRICES, Outcomes, break_even_price
from failcost.stats.routing.search import Thresholds, accuracy_threshold, best_thresholds

__all__ = ["PRICES", "Outcomes", "Thresholds", "accuracy_threshold", "best_thresholds", "break_even_price"]
