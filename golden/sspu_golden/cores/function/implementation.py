"""The interface behind which a function core keeps all that depends on its kind of format."""

from abc import ABC, abstractmethod
from typing import Generic, TypeVar

from sspu_golden.formats import Array
from sspu_golden.spec import Plan

P_co = TypeVar("P_co", bound=Plan, covariant=True)


class Implementation(ABC, Generic[P_co]):
    """Plans a function, models the hardware of a plan, and measures results against the truth."""

    plan_type: type[P_co]

    def own(self, plan: Plan) -> P_co:
        """`plan`, which must be of this implementation's kind."""
        if not isinstance(plan, self.plan_type):
            raise ValueError("its plan is not for this kind of format")
        return plan

    @abstractmethod
    def make_plan(self) -> P_co: ...

    @abstractmethod
    def check_plan(self, plan: Plan) -> None:
        """Raise ValueError if a stored plan contradicts the options."""

    def proved_error(self, plan: Plan) -> float | None:
        """A proved bound on the error, or None where the inputs are few enough to try."""
        return None

    @abstractmethod
    def model(self, plan: Plan, x: Array) -> Array:
        """The hardware's results."""

    @abstractmethod
    def error(self, x: Array, output: Array) -> Array:
        """Each result less the truth, in units of its last place."""

    @abstractmethod
    def true_values(self, reals: Array, /) -> Array:
        """The function of real numbers, neither rounded nor clamped."""
