"""Applies the Owner's ceilings on spending. That happens before each launch, since hosts report only afterwards."""

from mandatemarshal.base import config
from mandatemarshal.base.config import Budget
from mandatemarshal.base.records import Hold, Usage
from mandatemarshal.ledger.database import Ledger
from mandatemarshal.runs import storage


def exceeded(ledger: Ledger, budget: Budget, of_run: Usage) -> Hold | None:
    for period, allowance, spent in (("run", budget.run, of_run), ("day", budget.day, storage.spent_today(ledger))):
        for unit, ceiling, amount in (
            ("tokens", allowance.tokens, spent.tokens),
            ("minutes", allowance.minutes, spent.seconds / 60),
            ("usd", allowance.usd, spent.cost_usd),
        ):
            if ceiling is not None and amount >= ceiling:
                cause = f"This {period} has used {round(amount, 2):,} {unit} of {ceiling:,.10g}"
                remedy = f"The Owner may raise budget.{period}.{unit} in {config.path()}"
                return Hold("BUDGET_EXCEEDED", f"{cause}. {remedy}.")
    return None
